// Builds that fail, and kernels that cannot be made.
#include <fmt/core.h>

#include <map>
#include <set>

#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

using Built = void(CL_CALLBACK*)(cl_program, void*);

struct ProgramState {
  std::string build_failure;  ///< The finding, if the last build failed.
  bool has_failed = false;
  std::set<std::string> kernels_made;
  std::set<std::string> unknown_names;  ///< Findings about kernels that it does not have.
};

struct Programs {
  std::map<const void*, ProgramState> states;
  std::set<std::string> failed_builds;    ///< Since the last successful one.
  std::set<std::string> replaced_builds;  ///< Failed, but followed by a successful one.
};

Programs& programs() {
  static auto& all = *new Programs;
  return all;
}

/// Using a program whose build failed shows that the failure was ignored.
bool is_usable(cl_program program) {
  if (program == nullptr) return false;
  const ProgramState& state = programs().states[program];
  if (!state.has_failed) return true;
  const std::string& key = current_call()->explained_by = state.build_failure;
  programs().failed_builds.erase(key);
  programs().replaced_builds.erase(key);
  journal().set_withdrawn(key, false);
  return false;
}

std::string record_build_failure(cl_program program, cl_device_id device) {
  if (device == nullptr) device = query_device(driver().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto errors = engine().build_errors(
      program, query_text(driver().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
  if (!errors) return "";
  Finding finding = describe_build_failure(*errors);
  std::string key = fmt::format("build {} {}", finding.line(), finding.summary);
  journal().record(key, [&] { return finding; });
  programs().failed_builds.insert(key);
  host_state().lost_kernels.insert(key);
  return key;
}

/// Every build is made to block, so that its status is known. Its callback follows.
cl_int after_build(cl_int status, cl_program program, const cl_device_id* devices, Built built, void* data) {
  ProgramState& state = programs().states[program] = {};
  if (status == CL_SUCCESS) {
    programs().replaced_builds.merge(programs().failed_builds);
    journal().remove_obstacle("binary");
  } else if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) {
    current_call()->is_harmless = state.has_failed = true;
    state.build_failure = record_build_failure(program, devices == nullptr ? nullptr : *devices);
  } else {
    return status;
  }
  if (built != nullptr) built(program, data);
  return status;
}

cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                         Built built, void* data) {
  return after_build(driver().clBuildProgram(program, count, devices, options, nullptr, nullptr), program,
                     devices, built, data);
}

cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint header_count, const cl_program* headers,
                           const char** header_names, Built built, void* data) {
  return after_build(driver().clCompileProgram(program, count, devices, options, header_count, headers,
                                               header_names, nullptr, nullptr),
                     program, devices, built, data);
}

cl_program CL_API_CALL link(cl_context context, cl_uint count, const cl_device_id* devices,
                            const char* options, cl_uint part_count, const cl_program* parts, Built built,
                            void* data, cl_int* status) {
  if (parts != nullptr && !std::all_of(parts, parts + part_count, is_usable)) {
    *status = CL_INVALID_OPERATION;
    return nullptr;
  }
  cl_program program =
      driver().clLinkProgram(context, count, devices, options, part_count, parts, nullptr, nullptr, status);
  if (program != nullptr && built != nullptr) built(program, data);
  return program;
}

cl_kernel CL_API_CALL create_kernel(cl_program program, const char* name, cl_int* status) {
  Call& call = *current_call();
  call.object = nullptr;
  call.detail = name == nullptr ? 0 : std::hash<std::string>()(name);
  if (!is_usable(program)) {
    *status = CL_INVALID_PROGRAM_EXECUTABLE;
    return nullptr;
  }
  cl_kernel kernel = driver().clCreateKernel(program, name, status);
  ProgramState& state = programs().states[program];
  // PyOpenCL looks for a kernel whenever Python asks for an attribute, such as _source, that it does not
  // have.
  if (*status == CL_INVALID_KERNEL_NAME && name[0] == '_') call.is_harmless = true;
  if (*status == CL_INVALID_KERNEL_NAME && !call.is_harmless) {
    std::string known;
    for (const char letter : query_text(driver().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)) {
      known += letter == ';' ? ", " : std::string(1, letter);
    }
    call.finding.kernel = name;
    call.finding.summary = fmt::format("the program has no kernel named '{}'; it has: {}", name, known);
    state.unknown_names.insert(conclude(call, CL_INVALID_KERNEL_NAME));
    call.is_harmless = true;
  }
  if (kernel != nullptr) state.kernels_made.insert(name);
  if (kernel != nullptr && state.kernels_made.size() ==
                               query<size_t>(driver().clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS)) {
    // A misspelt name leaves a kernel unused. With none left, the program was probing for an optional one.
    for (const std::string& key : state.unknown_names) journal().set_withdrawn(key, true);
  }
  return kernel;
}

cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels,
                                      cl_uint* count) {
  if (!is_usable(program)) return CL_INVALID_PROGRAM_EXECUTABLE;
  cl_uint made = 0;
  const cl_int status = driver().clCreateKernelsInProgram(program, capacity, kernels, &made);
  if (status != CL_SUCCESS) return status;
  if (count != nullptr) *count = made;
  for (cl_uint i = 0; kernels != nullptr && i < made; ++i) note_creation(kernels[i], ObjectType::kernel);
  return status;
}

}  // namespace

void forgive_replaced_builds() {
  for (const std::string& key : programs().replaced_builds) journal().set_withdrawn(key, true);
  programs().replaced_builds.clear();
}

void forget_program(const void* object) { programs().states.erase(object); }

void hook_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build;
  table.clCompileProgram = compile;
  table.clLinkProgram = link;
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_all_kernels;
}

}  // namespace cltally::check
