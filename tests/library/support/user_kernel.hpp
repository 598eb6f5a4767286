// A program of the user's, built with the kernel-side header.
#pragma once

#include <string>
#include <vector>

#include "cltally/array.hpp"
#include "cltally/kernel_header.hpp"
#include "support/raw_opencl.hpp"

namespace cltally::test {

class UserProgram {
 public:
  /// Throws the compiler's log.
  UserProgram(const Queue& queue, const std::string& source, const std::string& options = "")
      : queue_(queue), program_(nullptr, clReleaseProgram) {
    skip_without(queue.context());
    const std::string whole = with_kernel_header(queue, source);
    const char* text = whole.c_str();
    cl_int status = CL_SUCCESS;
    program_.reset(clCreateProgramWithSource(queue.context(), 1, &text, nullptr, &status));
    require_success(status);
    cl_device_id device = queue.device().id;
    const bool is_simulated = queue.device().name.find("Oclgrind") != std::string::npos;
    const std::string all_options = options + (is_simulated ? " -cl-opt-disable" : "");
    if (clBuildProgram(program_.get(), 1, &device, all_options.c_str(), nullptr, nullptr) == CL_SUCCESS)
      return;
    std::string log(1U << 20U, '\0');
    clGetProgramBuildInfo(program_.get(), device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
    throw std::runtime_error(log.substr(0, log.find('\0')));
  }

  /// The most work-items that a group of this kernel may have.
  [[nodiscard]] std::size_t max_group(const char* name) const {
    std::size_t size = 0;
    require_success(clGetKernelWorkGroupInfo(kernel(name).get(), queue_.device().id,
                                             CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr));
    return size;
  }

  /// The groups lie along the first dimension of `shape`.
  template <class... Arguments>
  void launch(const char* name, std::size_t groups, const std::vector<std::size_t>& shape,
              const Arguments&... arguments) const {
    const Owned<cl_kernel> made = kernel(name);
    cl_uint next = 0;
    (set(made.get(), next++, arguments), ...);
    std::vector<std::size_t> whole = shape;
    whole[0] *= groups;
    require_success(clEnqueueNDRangeKernel(queue_.native(), made.get(), static_cast<cl_uint>(shape.size()),
                                           nullptr, whole.data(), shape.data(), 0, nullptr, nullptr));
  }

 private:
  [[nodiscard]] Owned<cl_kernel> kernel(const char* name) const {
    cl_int status = CL_SUCCESS;
    Owned<cl_kernel> made(clCreateKernel(program_.get(), name, &status), clReleaseKernel);
    require_success(status);
    return made;
  }

  template <class T>
  static void set(cl_kernel kernel, cl_uint position, const T& argument) {
    if constexpr (std::is_base_of_v<AnyArray, T>) {
      set(kernel, position, argument.native());
    } else {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
      require_success(clSetKernelArg(kernel, position, sizeof argument, &argument));
    }
  }

  Queue queue_;
  Owned<cl_program> program_;
};

}  // namespace cltally::test
