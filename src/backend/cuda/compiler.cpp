// OpenCL C to PTX, by the compiler in NVIDIA's driver, whose binaries are PTX. So both backends have one
// language and one compiler. Its library is called directly, because containers commonly have it without the
// file that tells OpenCL's loader of it.
#include "backend/cuda/cuda.hpp"

#ifdef __linux__
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <array>
#include <map>
#include <mutex>

#include "backend/opencl/handle.hpp"

namespace cltally::detail::cuda {
namespace {

struct Compiler {
  const cl_icd_dispatch* functions;
  cl_device_id device;
  cl_context context;
};

[[noreturn]] void lack_compiler(const std::string& reason) {
  throw DeviceError(
      "cltally compiles its kernels for CUDA with libnvidia-opencl.so.1, a part of NVIDIA's driver, and " +
      reason + ". Install the driver's OpenCL package; in a container, NVIDIA_DRIVER_CAPABILITIES must " +
      "include \"compute\".");
}

cl_platform_id nvidia_platform() {
  void* library = dlopen("libnvidia-opencl.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) lack_compiler(std::string("that cannot be loaded (") + dlerror() + ")");
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(
      find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
  cl_platform_id platform = nullptr;
  if (list == nullptr || list(1, &platform, nullptr) != CL_SUCCESS || platform == nullptr)
    lack_compiler("that offers no platform");
  return platform;
}

Compiler open_compiler(unsigned compute_capability) {
  cl_platform_id platform = nvidia_platform();
  // Every object of an installable driver starts with the address of its functions.
  const auto* functions = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  cl_uint count = 0;
  if (functions->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
    lack_compiler("that finds no device");
  std::vector<cl_device_id> devices(count);
  check(functions->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
        "clGetDeviceIDs");
  for (cl_device_id device : devices) {
    const auto number = [&](cl_device_info name) {
      return info<cl_uint>(functions->clGetDeviceInfo, device, name);
    };
    if (10 * number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) !=
        compute_capability) {
      continue;
    }
    cl_int status = CL_SUCCESS;
    cl_context context = functions->clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    return {functions, device, context};
  }
  lack_compiler("that finds no device of this GPU's kind");
}

/// A context takes time and device memory, so none is made until a program is in no cache.
Compiler compiler_for(unsigned compute_capability) {
  static std::map<unsigned, Compiler> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!known.contains(compute_capability))
    known.emplace(compute_capability, open_compiler(compute_capability));
  return known.at(compute_capability);
}

}  // namespace

std::string compile_to_ptx(unsigned compute_capability, const std::string& source,
                           const std::string& options) {
  const auto [functions, device, context] = compiler_for(compute_capability);
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_program, decltype(functions->clReleaseProgram)> program(
      functions->clCreateProgramWithSource(context, 1, &text, nullptr, &status), functions->clReleaseProgram);
  check(status, "clCreateProgramWithSource");
  const std::string all_options = options + " -DCLTALLY_CUDA";
  status = functions->clBuildProgram(program.get(), 1, &device, all_options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY)
    throw BuildFailure(
        text_info(functions->clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
  check(status, "clBuildProgram");

  std::string ptx(info<std::size_t>(functions->clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES),
                  '\0');
  std::array destinations = {ptx.data()};
  check(functions->clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destinations,
                                    destinations.data(), nullptr),
        "clGetProgramInfo");
  // See kernels/platform/language.cl.
  if (ptx.find("%envreg") != std::string::npos)
    throw BuildFailure("error: it asks about the launch in a way that only OpenCL can answer");
  return ptx;
}

}  // namespace cltally::detail::cuda
#else
std::string cltally::detail::cuda::compile_to_ptx(unsigned, const std::string&, const std::string&) {
  throw DeviceError("cltally compiles kernels for CUDA only on Linux");
}
#endif
