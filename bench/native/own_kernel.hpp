// A kernel of the user's own, with a work-item for each element.
#pragma once

#include "cltally_trial.hpp"

namespace bench {

class OwnKernel {
 public:
  OwnKernel(const Queue& queue, const std::string& source, const char* name) : queue_(queue) {
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    const std::shared_ptr<_cl_program> program(
        clCreateProgramWithSource(queue.context(), 1, &text, nullptr, &status), clReleaseProgram);
    check(status, "clCreateProgramWithSource");
    if (clBuildProgram(program.get(), 1, &queue.device().id, "", nullptr, nullptr) != CL_SUCCESS) {
      std::vector<char> log(1 << 16);
      clGetProgramBuildInfo(program.get(), queue.device().id, CL_PROGRAM_BUILD_LOG, log.size() - 1,
                            log.data(), nullptr);
      throw std::runtime_error(log.data());
    }
    kernel_.reset(clCreateKernel(program.get(), name, &status), clReleaseKernel);
    check(status, "clCreateKernel");
  }

  /// The kernel's first parameter is `uint n`, since the last group may reach beyond the items.
  template <class... Arguments>
  void launch(std::uint64_t items, const Arguments&... arguments) const {
    cl_uint position = 0;
    set(position, static_cast<cl_uint>(items));
    (set(++position, arguments), ...);
    const std::size_t group = 256;
    const std::size_t all = (items + group - 1) / group * group;
    check(
        clEnqueueNDRangeKernel(queue_.native(), kernel_.get(), 1, nullptr, &all, &group, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
  }

 private:
  template <class Argument>
  void set(cl_uint position, const Argument& argument) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle.
    check(clSetKernelArg(kernel_.get(), position, sizeof argument, &argument), "clSetKernelArg");
  }

  Queue queue_;
  std::shared_ptr<_cl_kernel> kernel_;
};

}  // namespace bench
