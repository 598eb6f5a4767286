// Programs and kernels.
#include <algorithm>
#include <array>

#include "backend/opencl/opencl.hpp"

namespace cltally::detail::opencl {
namespace {

class OpenclKernel final : public Kernel {
 public:
  OpenclKernel(KernelHandle handle, cl_device_id device) : handle_(std::move(handle)), device_(device) {}

  [[nodiscard]] cl_kernel handle() const noexcept { return handle_.get(); }
  [[nodiscard]] std::uint64_t max_group() const override {
    return info<std::size_t>(clGetKernelWorkGroupInfo, handle(), device_, CL_KERNEL_WORK_GROUP_SIZE);
  }

 private:
  KernelHandle handle_;
  cl_device_id device_;
};

class OpenclModule final : public Module {
 public:
  OpenclModule(ProgramHandle program, cl_device_id device) : program_(std::move(program)), device_(device) {}

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const char* name) const override {
    cl_int status = CL_SUCCESS;
    KernelHandle made(clCreateKernel(program_.get(), name, &status));
    check(status, "clCreateKernel");
    return std::make_unique<OpenclKernel>(std::move(made), device_);
  }

  [[nodiscard]] std::uint64_t local_bytes() const override {
    cl_uint count = 0;
    check(clCreateKernelsInProgram(program_.get(), 0, nullptr, &count), "clCreateKernelsInProgram");
    std::vector<cl_kernel> made(count);
    check(clCreateKernelsInProgram(program_.get(), count, made.data(), nullptr), "clCreateKernelsInProgram");
    const std::vector<KernelHandle> owned(made.begin(), made.end());
    cl_ulong most = 0;
    for (cl_kernel each : made)
      most =
          std::max(most, info<cl_ulong>(clGetKernelWorkGroupInfo, each, device_, CL_KERNEL_LOCAL_MEM_SIZE));
    return most;
  }

  [[nodiscard]] std::string binary() const override {
    // The answers have an entry for each of the program's devices.
    const auto query = [&](cl_program_info what, auto& answers) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are pointers
      const std::size_t bytes = answers.size() * sizeof(answers[0]);
      return clGetProgramInfo(program_.get(), what, bytes, answers.data(), nullptr) == CL_SUCCESS;
    };
    std::array<cl_uint, 1> devices{};
    if (!query(CL_PROGRAM_NUM_DEVICES, devices)) return {};
    const cl_uint count = devices[0];
    std::vector<cl_device_id> ids(count);
    std::vector<std::size_t> sizes(count);
    if (!query(CL_PROGRAM_DEVICES, ids) || !query(CL_PROGRAM_BINARY_SIZES, sizes)) return {};

    std::vector<std::string> binaries(count);
    std::vector<char*> destinations(count);
    for (std::size_t k = 0; k < count; ++k) {
      binaries[k].resize(sizes[k]);
      destinations[k] = binaries[k].data();
    }
    const auto ours = static_cast<std::size_t>(std::ranges::find(ids, device_) - ids.begin());
    return ours < count && query(CL_PROGRAM_BINARIES, destinations) ? binaries[ours] : std::string();
  }

 private:
  ProgramHandle program_;
  cl_device_id device_;
};

}  // namespace

cl_kernel native(const Kernel& kernel) noexcept { return static_cast<const OpenclKernel&>(kernel).handle(); }

std::shared_ptr<Module> compile(cl_context context, cl_device_id device, const std::string& source,
                                const std::string& options) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  ProgramHandle program(clCreateProgramWithSource(context, 1, &text, nullptr, &status));
  check(status, "clCreateProgramWithSource");
  status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  // NVIDIA's driver reports a call to an undefined function as a bad binary.
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY)
    throw BuildFailure(text_info(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
  check(status, "clBuildProgram");
  return std::make_shared<OpenclModule>(std::move(program), device);
}

std::shared_ptr<Module> load(cl_context context, cl_device_id device, const std::string& binary,
                             const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  ProgramHandle program(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status));
  if (status == CL_SUCCESS)
    status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? std::make_shared<OpenclModule>(std::move(program), device) : nullptr;
}

}  // namespace cltally::detail::opencl
