// The OpenCL driver that the user's program sees: Oclgrind's, mended, behind the interception layer.
// Being a driver, it is reached from any language and however the program loads OpenCL.
#include <dlfcn.h>
#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "check/intercept/guard.hpp"
#include "check/simulate/api/build_log.hpp"
#include "check/simulate/api/hooks.hpp"
#include "check/simulate/checks/origins.hpp"
#include "check/simulate/code/prepare.hpp"

namespace cltally::check {
namespace {

using GetPlatforms = cl_int(CL_API_CALL*)(cl_uint, cl_platform_id*, cl_uint*);

std::atomic<bool> process_is_exiting = false;
thread_local bool thread_is_exiting = false;

struct ExitWatch {
  ~ExitWatch() { thread_is_exiting = true; }
};

class Simulation final : public Engine {
 public:
  Parameter parameter(cl_kernel kernel, cl_uint index) override {
    const auto get = simulator().clGetKernelArgInfo;
    Parameter parameter{
        query_text(get, kernel, index, CL_KERNEL_ARG_NAME),
        query_text(get, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
        query<cl_kernel_arg_address_qualifier>(get, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
        0,
        {}};
    parameter.place = build_notes(name_of(kernel)).declarations[parameter.name];
    return parameter;
  }

  Excerpt signature(cl_kernel kernel) override { return build_notes(name_of(kernel)).declarations[""]; }

  std::optional<std::vector<Excerpt>> build_errors(cl_program /*program*/, const std::string& log) override {
    std::vector<Excerpt> errors = errors_in(log);
    const std::string feature = errors.empty() ? "" : unsupported_feature(errors.front());
    if (feature.empty()) return errors;
    journal().add_obstacle(feature, "the simulator does not support " + feature);
    return std::nullopt;
  }

  std::vector<unsigned char> contents(const Buffer& buffer, std::size_t offset, std::size_t size) override {
    const unsigned char* start = simulated_part(buffer).data + offset;
    return {start, start + size};
  }

  void host_reads(Buffer& buffer) override { origins().buffer_is_read(buffer); }
  void garbage_reaches_host(Mark origin) override { origins().report(origin, nullptr, "reaches the host"); }

  bool lacks(std::string_view call, std::string_view message) override {
    if (call.starts_with("clGet") || !message.starts_with("Unimplemented")) return false;
    journal().add_obstacle(std::string(call), fmt::format("the simulator has OpenCL 1.2, without {}", call));
    return true;
  }

  /// Once a thread has begun to exit, Oclgrind's own state is destroyed.
  bool is_gone(std::string_view call) override {
    [[maybe_unused]] static const int registered = std::atexit([] { process_is_exiting = true; });
    if (!thread_is_exiting && !process_is_exiting) {
      static thread_local const ExitWatch watch;
      return false;
    }
    // Clean-up can be skipped, but not work.
    const CallScope scope(call);
    if (call.starts_with("clCreate") ||
        (call.starts_with("clEnqueue") && call != "clEnqueueUnmapMemObject")) {
      journal().add_obstacle("exiting",
                             fmt::format("the simulator cannot run {} while the program exits", call));
    }
    return true;
  }
};

/// Oclgrind's table names some functions that the loader exports too, and may then point back at the loader.
template <typename Function>
void prefer_own_symbol(Function& entry, void* library, const char* name) {
  if (void* own = dlsym(library, name)) entry = reinterpret_cast<Function>(own);
}

cl_platform_id load_simulator() {
  const char* path = std::getenv(channel::simulator_variable);
  if (path == nullptr) return nullptr;  // Not started by `cltally check`.
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    journal().add_obstacle("load", std::string("Oclgrind could not be loaded: ") + dlerror());
    return nullptr;
  }
  cl_platform_id platform = nullptr;
  reinterpret_cast<GetPlatforms>(dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);

  // Every OpenCL object begins with a pointer to this one table.
  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
#define CLTALLY_ENTRY(name) prefer_own_symbol(table.name, library, #name);
#include "check/intercept/entry_points.inc"
#undef CLTALLY_ENTRY
  simulator() = table;
  for (const auto mend : {mend_device, mend_launches, mend_programs}) mend(table);
  intercept(table, *new Simulation);
  return platform;
}

cl_int CL_API_CALL get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  static cl_platform_id platform = load_simulator();
  if (count != nullptr) *count = platform == nullptr ? 0 : 1;
  if (platforms != nullptr && capacity > 0) *platforms = platform;
  return platform == nullptr ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void* value,
                                     size_t* size_needed) {
  return simulator().clGetPlatformInfo(platform, name, size, value, size_needed);
}

}  // namespace

cl_icd_dispatch& simulator() {
  static cl_icd_dispatch table;
  return table;
}

}  // namespace cltally::check

extern "C" [[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
    return reinterpret_cast<void*>(cltally::check::get_platforms);
  if (std::strcmp(name, "clGetPlatformInfo") == 0)
    return reinterpret_cast<void*>(cltally::check::get_platform_info);
  return nullptr;
}
