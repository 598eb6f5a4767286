// Stands for the OpenCL program that you already have: its context, queue, buffers and kernels.
#pragma once

#include <cltally/queue.hpp>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(cl_int status, const std::string& call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + " failed with " + std::to_string(status));
}

class ExistingProgram {
 public:
  /// On the device that cltally would choose, so that CLTALLY_DEVICE works.
  ExistingProgram() : device_(cltally::Queue().device().id) {
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue_ = clCreateCommandQueue(context_, device_, 0, &status);
    check(status, "clCreateCommandQueue");
  }

  ExistingProgram(const ExistingProgram&) = delete;
  ExistingProgram& operator=(const ExistingProgram&) = delete;

  ~ExistingProgram() {
    clFinish(queue_);
    for (cl_kernel kernel : kernels_) clReleaseKernel(kernel);
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue_);
    clReleaseContext(context_);
  }

  [[nodiscard]] cl_command_queue queue() const { return queue_; }

  template <class T>
  cl_mem buffer(std::vector<T> contents) {
    cl_int status = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                 contents.size() * sizeof(T), contents.data(), &status);
    check(status, "clCreateBuffer");
    return buffers_.emplace_back(made);
  }

  template <class T>
  std::vector<T> read(cl_mem buffer, std::size_t size) const {
    std::vector<T> host(size);
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, size * sizeof(T), host.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    return host;
  }

  cl_kernel build(const std::string& source, const char* name) {
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    std::vector<char> log(1 << 16);
    if (clBuildProgram(program, 1, &device_, "", nullptr, nullptr) != CL_SUCCESS) {
      clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
    }
    cl_kernel kernel = clCreateKernel(program, name, &status);
    clReleaseProgram(program);
    check(status, log.data() + std::string("building ") + name);
    return kernels_.emplace_back(kernel);
  }

  template <class... Arguments>
  void launch(cl_kernel kernel, std::size_t items, std::size_t group, const Arguments&... arguments) const {
    cl_uint position = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle.
    (check(clSetKernelArg(kernel, position++, sizeof arguments, &arguments), "clSetKernelArg"), ...);
    check(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
  }

 private:
  cl_device_id device_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  std::vector<cl_mem> buffers_;
  std::vector<cl_kernel> kernels_;
};
