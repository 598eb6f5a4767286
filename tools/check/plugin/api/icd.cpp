// The OpenCL driver that the user's program sees: Oclgrind's, with its dispatch table rerouted.
// Being a driver, it is reached from any language and however the program loads OpenCL.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "check/plugin/api/guard.hpp"
#include "check/plugin/journal.hpp"

namespace cltally::check {
namespace {

using GetPlatforms = cl_int(CL_API_CALL*)(cl_uint, cl_platform_id*, cl_uint*);

/// Oclgrind's table names some functions that the loader exports too, and may then point back at the loader.
template <typename Function>
void prefer_own_symbol(Function& entry, void* library, const char* name) {
  if (void* own = dlsym(library, name)) entry = reinterpret_cast<Function>(own);
}

template <auto entry>
void guard(cl_icd_dispatch& table, const char* name) {
  using ThisGuard = Guard<entry, std::remove_reference_t<decltype(table.*entry)>>;
  ThisGuard::name = name;
  ThisGuard::next = std::exchange(table.*entry, &ThisGuard::call);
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
#include "check/plugin/api/entry_points.inc"
#undef CLTALLY_ENTRY
  simulator() = table;
  for (const auto hook :
       {hook_device, hook_events, hook_memory, hook_programs, hook_arguments, hook_launches})
    hook(table);
#define CLTALLY_ENTRY(name) guard<&cl_icd_dispatch::name>(table, #name);
#include "check/plugin/api/entry_points.inc"
#undef CLTALLY_ENTRY
  journal().show_call("");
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
