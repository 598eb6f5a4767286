// The entry points by which the ICD loader puts this engine, as a layer, in front of every driver.
#include <fmt/core.h>

#include <cstring>
#include <sstream>

#include "check/instrument/native.hpp"
#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

class Native final : public Engine {
 public:
  Parameter parameter(cl_kernel kernel, cl_uint index) override {
    const KernelPlan* plan = plan_of(kernel, nullptr);
    return plan != nullptr && index < plan->parameters.size() ? plan->parameters[index] : Parameter();
  }

  Excerpt signature(cl_kernel kernel) override {
    const KernelPlan* plan = plan_of(kernel, nullptr);
    return plan == nullptr ? Excerpt() : plan->signature;
  }

  /// Compilers' logs differ, so the lines come from Clang where it agrees that there is an error.
  std::optional<std::vector<Excerpt>> build_errors(cl_program program, const std::string& log) override {
    std::vector<Excerpt> errors = errors_of(program);
    std::istringstream lines(log);
    for (std::string line; errors.empty() && std::getline(lines, line);) {
      if (line.find("rror") != std::string::npos) errors.emplace_back().label = line;
    }
    return errors;
  }

  std::vector<unsigned char> contents(const Buffer& buffer, std::size_t offset, std::size_t size) override {
    return read_buffer(buffer.memory, offset, size);
  }

  void fetch_marks(Buffer& buffer) override { fetch_device_marks(buffer); }
  void host_reads(Buffer& buffer) override {
    for (const std::string& key : std::exchange(device_part(buffer).stored_garbage, {}))
      journal().set_withdrawn(key, true);
  }
  void garbage_reaches_host(Mark origin) override { confirm_garbage(origin); }
  void catch_up() override { collect_logs(); }
  void forget(const void* object) override {
    forget_source(object);
    forget_context(object);
  }
};

/// The commands of an extension go straight to the driver.
void* CL_API_CALL get_extension(cl_platform_id platform, const char* name) {
  void* function = below().clGetExtensionFunctionAddressForPlatform(platform, name);
  if (function != nullptr &&
      (std::strcmp(name, "clCommandNDRangeKernelKHR") == 0 || std::strstr(name, "SetKernelArg") != nullptr)) {
    const CallScope scope("clGetExtensionFunctionAddressForPlatform");
    journal().add_obstacle(name, fmt::format("--native cannot see what the program does with {}", name));
  }
  return function;
}

}  // namespace

cl_icd_dispatch& below() {
  static cl_icd_dispatch table;
  return table;
}

void add_gap(const std::string& kernel, const std::string& what) {
  const std::string reason = fmt::format("in kernel {}, {}", kernel, what);
  journal().add_obstacle(reason, reason);
}

}  // namespace cltally::check

extern "C" [[gnu::visibility("default")]] cl_int CL_API_CALL clGetLayerInfo(cl_uint name, size_t capacity,
                                                                            void* into, size_t* size_needed) {
  constexpr cl_uint api_version_query = 0x4240;
  constexpr cl_uint api_version = 100;
  if (name != api_version_query || (into != nullptr && capacity < sizeof api_version))
    return CL_INVALID_VALUE;
  if (into != nullptr) std::memcpy(into, &api_version, sizeof api_version);
  if (size_needed != nullptr) *size_needed = sizeof api_version;
  return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int CL_API_CALL clInitLayer(cl_uint entries,
                                                                         const cl_icd_dispatch* next,
                                                                         cl_uint* own_entries,
                                                                         const cl_icd_dispatch** own) {
  using namespace cltally::check;
  static cl_icd_dispatch table;
  *own_entries = std::min<cl_uint>(entries, sizeof table / sizeof(void*));
  *own = &table;
  // A process may hold two loaders, one of them inside a Python package. Both lead to the same drivers.
  if (table.clGetPlatformIDs != nullptr) return CL_SUCCESS;
  std::memcpy(&below(), next, *own_entries * sizeof(void*));
  table = below();
  table.clGetExtensionFunctionAddressForPlatform = get_extension;
  follow_programs(table);
  follow_launches(table);
  intercept(table, *new Native);
  return CL_SUCCESS;
}

// Newer loaders want these two as well.
extern "C" [[gnu::visibility("default")]] cl_int CL_API_CALL
clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries,
                          const cl_icd_dispatch** own, const void* /*properties*/) {
  return clInitLayer(entries, next, own_entries, own);
}

extern "C" [[gnu::visibility("default")]] cl_int CL_API_CALL clDeinitLayer() { return CL_SUCCESS; }
