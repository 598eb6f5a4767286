// Builds, and the creation of kernels from them.
#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <cstdlib>
#include <map>
#include <set>

#include "check/plugin/api/build_log.hpp"
#include "check/plugin/api/failures.hpp"
#include "check/plugin/code/kernel_facts.hpp"
#include "check/plugin/code/prepare.hpp"
#include "check/plugin/host_state.hpp"
#include "check/plugin/journal.hpp"

namespace cltally::check {
namespace {

using Built = void(CL_CALLBACK*)(cl_program, void*);

struct ProgramState {
  std::string build_failure;  ///< The finding, if the last build failed.
  std::set<std::string> kernels_made;
  std::set<std::string> unknown_names;  ///< Findings about kernels that it does not have.
};

struct Programs {
  std::map<cl_program, ProgramState> states;
  std::set<std::string> failed_builds;    ///< Since the last successful one.
  std::set<std::string> replaced_builds;  ///< Failed, but followed by a successful one.
};

Programs& programs() {
  static auto& all = *new Programs;
  return all;
}

/// Surrounds the making of any program. Oclgrind seeds rand() with the time, which the host must not notice.
class NewProgram {
 public:
  NewProgram() : users_state_(initstate(1, own_state_.data(), own_state_.size())) { forget_kernels(); }
  NewProgram(const NewProgram&) = delete;
  NewProgram& operator=(const NewProgram&) = delete;
  ~NewProgram() { setstate(users_state_); }

 private:
  alignas(std::int32_t) std::array<char, 128> own_state_{};
  char* users_state_;
};

bool is_built(cl_program program) {
  if (program == nullptr) return false;
  auto* device = query<cl_device_id>(simulator().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto status =
      query<cl_build_status>(simulator().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS);
  if (status == CL_BUILD_ERROR) {
    // Using the program shows that the failure was ignored.
    const std::string& key = current_call()->explained_by = programs().states[program].build_failure;
    programs().failed_builds.erase(key);
    programs().replaced_builds.erase(key);
    journal().set_withdrawn(key, false);
  }
  return status == CL_BUILD_SUCCESS;
}

std::string record_build_failure(const std::string& log) {
  if (const std::string feature = unsupported_feature(log); !feature.empty()) {
    journal().add_obstacle(feature, "the simulator does not support " + feature);
    return "";
  }
  Finding described;
  describe_build_failure(described, log);
  std::string key = fmt::format("build {} {}", described.line(), described.summary);
  journal().record(key, Kind::build, [&](Finding& finding) { describe_build_failure(finding, log); });
  programs().failed_builds.insert(key);
  host_state().lost_kernels.insert(key);
  return key;
}

cl_int after_build(cl_program program, cl_int status) {
  ProgramState& state = programs().states[program] = {};
  if (status == CL_SUCCESS) {
    programs().replaced_builds.merge(programs().failed_builds);
    journal().remove_obstacle("binary");
  } else if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) {
    current_call()->is_harmless = true;
    auto* device = query<cl_device_id>(simulator().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    state.build_failure = record_build_failure(
        query_text(simulator().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
  }
  return status;
}

cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                         Built built, void* data) {
  const NewProgram scope;
  return after_build(program, simulator().clBuildProgram(program, count, devices, options, built, data));
}

cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint header_count, const cl_program* headers,
                           const char** header_names, Built built, void* data) {
  const NewProgram scope;
  return after_build(program, simulator().clCompileProgram(program, count, devices, options, header_count,
                                                           headers, header_names, built, data));
}

cl_program CL_API_CALL link(cl_context context, cl_uint count, const cl_device_id* devices,
                            const char* options, cl_uint part_count, const cl_program* parts, Built built,
                            void* data, cl_int* status) {
  const NewProgram scope;
  for (cl_uint i = 0; parts != nullptr && i < part_count; ++i) {
    if (is_built(parts[i])) continue;
    *status = CL_INVALID_OPERATION;
    return nullptr;
  }
  return simulator().clLinkProgram(context, count, devices, options, part_count, parts, built, data, status);
}

cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                                          const size_t* sizes, const unsigned char** binaries,
                                          cl_int* statuses, cl_int* status) {
  const NewProgram scope;
  cl_program program =
      simulator().clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  if (*status == CL_INVALID_BINARY) {
    // A program with a cache goes on to build from source, which clears this.
    journal().add_obstacle("binary", "the simulator cannot run another device's binary; build from source");
  }
  return program;
}

cl_int CL_API_CALL release_program(cl_program program) {
  if (query<cl_uint>(simulator().clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT) == 1) {
    programs().states.erase(program);
  }
  return simulator().clReleaseProgram(program);
}

void explain_missing_kernel(cl_program program, const std::string& name,
                            llvm::ArrayRef<llvm::StringRef> known) {
  Call& call = *current_call();
  call.finding.kernel = name;
  if (!llvm::is_contained(known, name)) {
    call.finding.summary =
        fmt::format("the program has no kernel named '{}'; it has: {}", name, llvm::join(known, ", "));
    programs().states[program].unknown_names.insert(conclude(call, CL_INVALID_KERNEL_NAME));
    call.is_harmless = true;
    return;
  }
  const std::string& function = build_notes(name).missing_function;
  if (function.empty() || function.starts_with("_") ||
      function.starts_with("llvm.")) {  // Built-in functions have mangled or reserved names.
    journal().add_obstacle("kernel " + name,
                           fmt::format("the simulator does not support {}, which kernel {} uses",
                                       function.empty() ? "a feature" : plain_name(function).str(), name));
    return;
  }
  call.is_harmless = true;
  const std::string key = "undefined " + function;
  journal().record(key, Kind::build, [&](Finding& finding) {
    finding.kernel = name;
    finding.summary =
        fmt::format("the program does not link: {} is declared and called, but never defined", function);
    finding.why = "No kernel that calls it can run.";
    finding.fix = "Add the function's definition to the program's source.";
  });
  host_state().lost_kernels.insert(key);
}

cl_kernel CL_API_CALL create_kernel(cl_program program, const char* name, cl_int* status) {
  current_call()->object = nullptr;
  current_call()->detail = name == nullptr ? 0 : std::hash<std::string>()(name);
  if (!is_built(program)) {
    *status = CL_INVALID_PROGRAM_EXECUTABLE;
    return nullptr;
  }
  const std::string names = query_text(simulator().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  llvm::SmallVector<llvm::StringRef, 8> known;
  llvm::StringRef(names).split(known, ';', -1, false);

  cl_kernel kernel = simulator().clCreateKernel(program, name, status);
  if (*status == CL_INVALID_KERNEL_NAME) explain_missing_kernel(program, name, known);
  ProgramState& state = programs().states[program];
  if (kernel != nullptr) state.kernels_made.insert(name);
  if (kernel != nullptr && state.kernels_made.size() == known.size()) {
    // A misspelt name leaves a kernel unused. With none left, the program was probing for an optional one.
    for (const std::string& key : state.unknown_names) journal().set_withdrawn(key, true);
  }
  return kernel;
}

cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels,
                                      cl_uint* count) {
  if (!is_built(program)) return CL_INVALID_PROGRAM_EXECUTABLE;
  return simulator().clCreateKernelsInProgram(program, capacity, kernels, count);
}

}  // namespace

void forgive_replaced_builds() {
  for (const std::string& key : programs().replaced_builds) journal().set_withdrawn(key, true);
  programs().replaced_builds.clear();
}

void hook_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build;
  table.clCompileProgram = compile;
  table.clLinkProgram = link;
  table.clCreateProgramWithBinary = create_from_binary;
  table.clReleaseProgram = release_program;
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_all_kernels;
}

}  // namespace cltally::check
