// Builds, and the creation of kernels from them, where Oclgrind differs from a GPU's driver.
#include <fmt/core.h>

#include <cstdlib>

#include "check/intercept/journal.hpp"
#include "check/simulate/api/hooks.hpp"
#include "check/simulate/code/kernel_facts.hpp"
#include "check/simulate/code/prepare.hpp"

namespace cltally::check {
namespace {

using Built = void(CL_CALLBACK*)(cl_program, void*);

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

/// OpenCL C 3.0 makes optional features of what Oclgrind turns on as extensions.
std::string with_features(const char* options) {
  std::string all = options == nullptr ? "" : options;
  if (all.find("-cl-std=CL3") == std::string::npos) return all;
  return all +
         " -cl-ext=+__opencl_c_fp64,+__opencl_c_int64,+__opencl_c_images,+__opencl_c_3d_image_writes "
         "-U__SPIR__";
}

bool is_built(cl_program program) {
  auto* device = query_device(simulator().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  return query<cl_build_status>(simulator().clGetProgramBuildInfo, program, device,
                                CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS;
}

cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                         Built built, void* data) {
  const NewProgram scope;
  return simulator().clBuildProgram(program, count, devices, with_features(options).c_str(), built, data);
}

cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id* devices,
                           const char* options, cl_uint header_count, const cl_program* headers,
                           const char** header_names, Built built, void* data) {
  const NewProgram scope;
  return simulator().clCompileProgram(program, count, devices, with_features(options).c_str(), header_count,
                                      headers, header_names, built, data);
}

cl_program CL_API_CALL link(cl_context context, cl_uint count, const cl_device_id* devices,
                            const char* options, cl_uint part_count, const cl_program* parts, Built built,
                            void* data, cl_int* status) {
  const NewProgram scope;
  if (parts != nullptr && !std::all_of(parts, parts + part_count, is_built)) {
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

/// The program has the kernel, but Oclgrind cannot make it.
void explain_unusable_kernel(const std::string& name) {
  current_call()->is_harmless = true;
  const std::string& function = build_notes(name).missing_function;
  if (function.empty() || function.starts_with("_") ||
      function.starts_with("llvm.")) {  // Built-in functions have mangled or reserved names.
    journal().add_obstacle("kernel " + name,
                           fmt::format("the simulator does not support {}, which kernel {} uses",
                                       function.empty() ? "a feature" : plain_name(function).str(), name));
    return;
  }
  const std::string key = "undefined " + function;
  journal().record(key, [&] {
    Finding finding;
    finding.kind = Kind::build;
    finding.kernel = name;
    finding.summary =
        fmt::format("the program does not link: {} is declared and called, but never defined", function);
    finding.why = "No kernel that calls it can run.";
    finding.fix = "Add the function's definition to the program's source.";
    return finding;
  });
  host_state().lost_kernels.insert(key);
}

cl_kernel CL_API_CALL create_kernel(cl_program program, const char* name, cl_int* status) {
  if (!is_built(program)) {
    *status = CL_INVALID_PROGRAM_EXECUTABLE;
    return nullptr;
  }
  cl_kernel kernel = simulator().clCreateKernel(program, name, status);
  if (*status == CL_INVALID_KERNEL_NAME) {
    const std::string names = query_text(simulator().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    if (fmt::format(";{};", names).find(fmt::format(";{};", name)) != std::string::npos)
      explain_unusable_kernel(name);
  }
  return kernel;
}

cl_int CL_API_CALL create_all_kernels(cl_program program, cl_uint capacity, cl_kernel* kernels,
                                      cl_uint* count) {
  if (!is_built(program)) return CL_INVALID_PROGRAM_EXECUTABLE;
  return simulator().clCreateKernelsInProgram(program, capacity, kernels, count);
}

}  // namespace

void mend_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build;
  table.clCompileProgram = compile;
  table.clLinkProgram = link;
  table.clCreateProgramWithBinary = create_from_binary;
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_all_kernels;
}

}  // namespace cltally::check
