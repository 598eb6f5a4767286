// Kernel arguments, checked as strictly as a GPU's driver checks them.
#include <fmt/core.h>

#include <map>

#include "check/plugin/api/failures.hpp"
#include "check/plugin/api/signature.hpp"

namespace cltally::check {
namespace {

struct Argument {
  bool is_set = false;
  cl_mem memory = nullptr;
  std::string failure;  ///< The finding, if the last attempt to set it failed.
};

std::map<cl_kernel, std::vector<Argument>>& all_arguments() {
  static auto& arguments = *new std::map<cl_kernel, std::vector<Argument>>;
  return arguments;
}

std::vector<Argument>& arguments_of(cl_kernel kernel) {
  std::vector<Argument>& arguments = all_arguments()[kernel];
  arguments.resize(query<cl_uint>(simulator().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  return arguments;
}

cl_int CL_API_CALL release_kernel(cl_kernel kernel) {
  if (query<cl_uint>(simulator().clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT) == 1)
    all_arguments().erase(kernel);
  return simulator().clReleaseKernel(kernel);
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int* status) {
  cl_kernel clone = simulator().clCloneKernel(kernel, status);
  if (clone != nullptr) all_arguments()[clone] = arguments_of(kernel);
  return clone;
}

/// Refuses what Oclgrind would accept or crash on. `problem` completes "`int n` was given ...".
cl_int validate(const Parameter& parameter, size_t size, const void* value, std::string& problem) {
  if (parameter.is_local()) {
    if (value != nullptr) problem = "a value, but local memory takes only a size";
    if (size == 0) problem = "a size of 0";
    return size == 0 ? CL_INVALID_ARG_SIZE : value != nullptr ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
  }
  if (!parameter.is_memory() && value == nullptr) {
    problem = "a null pointer instead of a value";
    return CL_INVALID_ARG_VALUE;
  }
  if (parameter.is_memory() && size == sizeof(void*) && value != nullptr) {
    cl_mem memory = *static_cast<const cl_mem*>(value);
    if (memory == nullptr || view_of(memory) != nullptr) return CL_SUCCESS;
    problem = "something that is not a live buffer; it takes the address of a cl_mem";
    return CL_INVALID_MEM_OBJECT;
  }
  return CL_SUCCESS;
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  Call& call = *current_call();
  call.detail = index;
  std::vector<Argument>& arguments = arguments_of(kernel);
  if (index >= arguments.size()) {
    locate(call.finding, kernel, "", "declared here");
    call.finding.summary = fmt::format("argument {} was set, but the kernel has only {}", index,
                                       counted(arguments.size(), "argument"));
    return CL_INVALID_ARG_INDEX;
  }

  const Parameter parameter(kernel, index);
  std::string problem;
  cl_int status = validate(parameter, size, value, problem);
  if (status == CL_SUCCESS) status = simulator().clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS) {
    const bool has_buffer = parameter.is_memory() && value != nullptr;
    arguments[index] = {true, has_buffer ? *static_cast<const cl_mem*>(value) : nullptr, ""};
    return status;
  }

  if (problem.empty()) {
    const std::string& said = call.simulator_message;  // It ends "... should be 4 bytes".
    const std::size_t wanted = said.rfind("be ");
    problem = fmt::format("a value of {}, but takes {}", counted(size, "byte"),
                          parameter.is_memory()         ? "a cl_mem"
                          : wanted == std::string::npos ? "another size"
                                                        : said.substr(wanted + 3));
    if (!parameter.is_memory()) {
      call.finding.fix = fmt::format(
          "Pass a value of the type {} exactly, such as a cl_int or numpy.int32 for an int, or change the "
          "kernel's type.",
          parameter.type);
    }
  }
  locate(call.finding, kernel, parameter.name, fmt::format("argument {}", index));
  call.finding.summary = fmt::format("`{}` was given {}", parameter.declaration(), problem);
  call.finding.why = "The argument stays as it was. If it was never set, the kernel does not launch.";
  arguments[index].failure = conclude(call, status);
  call.is_harmless = true;
  return status;
}

}  // namespace

cl_int check_arguments(cl_kernel kernel, std::vector<View>& views) {
  Call& call = *current_call();
  cl_int status = CL_SUCCESS;
  const std::vector<Argument>& arguments = arguments_of(kernel);
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    const View* view = view_of(argument.memory);
    views.push_back(view == nullptr ? View{} : *view);
    if (view != nullptr) call.buffers.push_back(view->buffer);
    if (status != CL_SUCCESS || (argument.is_set && (argument.memory == nullptr || view != nullptr)))
      continue;

    const Parameter parameter(kernel, index);
    locate(call.finding, kernel, parameter.name, fmt::format("argument {}", index));
    call.finding.summary =
        fmt::format("`{}` {}", parameter.declaration(),
                    argument.is_set ? "has a buffer that was released before the launch" : "was never set");
    call.explained_by = argument.failure;
    status = argument.is_set ? CL_INVALID_MEM_OBJECT : CL_INVALID_KERNEL_ARGS;
  }
  return status;
}

void hook_arguments(cl_icd_dispatch& table) {
  table.clReleaseKernel = release_kernel;
  table.clCloneKernel = clone_kernel;
  table.clSetKernelArg = set_argument;
}

}  // namespace cltally::check
