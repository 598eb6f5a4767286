// Kernel arguments, checked as strictly as a GPU's driver checks them.
#include <fmt/core.h>

#include <cstring>
#include <map>

#include "check/intercept/failures.hpp"
#include "check/intercept/hooks.hpp"

namespace cltally::check {
namespace {

struct Slot {
  bool is_set = false;
  Argument argument;
  cl_mem memory = nullptr;
  std::weak_ptr<Buffer> buffer;  ///< Tells the buffer from a later one with the same handle.
  std::string failure;           ///< The finding, if the last attempt to set it failed.
};

std::map<const void*, std::vector<Slot>>& all_slots() {
  static auto& slots = *new std::map<const void*, std::vector<Slot>>;
  return slots;
}

std::vector<Slot>& slots_of(cl_kernel kernel) {
  const auto [entry, is_new] = all_slots().try_emplace(kernel);
  if (is_new) entry->second.resize(query<cl_uint>(driver().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  return entry->second;
}

bool is_local(const Parameter& parameter) { return parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL; }

bool is_memory(const Parameter& parameter) {
  return parameter.space == CL_KERNEL_ARG_ADDRESS_GLOBAL || parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

/// "`int n`" or "`global float* out`".
std::string declaration_of(const Parameter& parameter, cl_uint index) {
  if (parameter.name.empty()) return fmt::format("argument {}", index);
  const char* qualifier = !parameter.type.ends_with('*')                      ? ""
                          : is_local(parameter)                               ? "local "
                          : parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                                                                              : "global ";
  return fmt::format("`{}{} {}`", qualifier, parameter.type, parameter.name);
}

void locate_parameter(Finding& finding, cl_kernel kernel, const Parameter& parameter, cl_uint index) {
  finding.kernel = name_of(kernel);
  finding.variable = parameter.name;
  finding.excerpts = {parameter.place};
  finding.excerpts.front().label = fmt::format("argument {}", index);
}

cl_kernel CL_API_CALL clone_kernel(cl_kernel kernel, cl_int* status) {
  cl_kernel clone = driver().clCloneKernel(kernel, status);
  if (clone != nullptr) all_slots()[clone] = slots_of(kernel);
  return clone;
}

cl_mem handle_in(size_t size, const void* value) {
  cl_mem memory = nullptr;
  if (size == sizeof(void*) && value != nullptr) std::memcpy(&memory, value, size);
  return memory;
}

/// Refuses what a driver would accept or crash on. `problem` completes "`int n` was given ...".
cl_int validate(const Parameter& parameter, size_t size, const void* value, std::string& problem) {
  if (parameter.space == 0) return CL_SUCCESS;
  if (is_local(parameter)) {
    if (value != nullptr) problem = "a value, but local memory takes only a size";
    if (size == 0) problem = "a size of 0";
    return size == 0 ? CL_INVALID_ARG_SIZE : value != nullptr ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
  }
  if (is_memory(parameter)) {
    cl_mem memory = handle_in(size, value);
    if (memory == nullptr || view_of(memory) != nullptr) return CL_SUCCESS;
    problem = "something that is not a live buffer; it takes the address of a cl_mem";
    return CL_INVALID_MEM_OBJECT;
  }
  if (value == nullptr) {
    problem = "a null pointer instead of a value";
    return CL_INVALID_ARG_VALUE;
  }
  return parameter.size == 0 || size == parameter.size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  Call& call = *current_call();
  call.detail = index;
  if (kernel == nullptr) {
    call.is_harmless = !host_state().lost_kernels.empty();
    return CL_INVALID_KERNEL;
  }
  std::vector<Slot>& slots = slots_of(kernel);
  if (index >= slots.size()) {
    locate(call.finding, kernel, "declared here");
    call.finding.summary = fmt::format("argument {} was set, but the kernel has only {}", index,
                                       counted(slots.size(), "argument"));
    return CL_INVALID_ARG_INDEX;
  }

  const Parameter parameter = engine().parameter(kernel, index);
  std::string problem;
  cl_int status = validate(parameter, size, value, problem);
  if (status == CL_SUCCESS) status = driver().clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS) {
    Slot& slot = slots[index] = {};
    slot.is_set = true;
    slot.argument.size = size;
    if (value != nullptr) slot.argument.value.assign(static_cast<const char*>(value), size);
    const View* view =
        is_memory(parameter) || parameter.space == 0 ? view_of(handle_in(size, value)) : nullptr;
    if (view != nullptr) {
      slot.memory = handle_in(size, value);
      slot.buffer = view->buffer;
    }
    return status;
  }

  if (problem.empty()) {
    const std::string& said = call.driver_message;  // It may end "... should be 4 bytes".
    const std::size_t wanted = said.rfind("be ");
    problem = fmt::format("a value of {}, but takes {}", counted(size, "byte"),
                          is_memory(parameter)          ? "a cl_mem"
                          : parameter.size != 0         ? counted(parameter.size, "byte")
                          : wanted != std::string::npos ? said.substr(wanted + 3)
                                                        : "another size");
    if (!is_memory(parameter)) {
      call.finding.fix = fmt::format(
          "Pass a value of the type {} exactly, such as a cl_int or numpy.int32 for an int, or change the "
          "kernel's type.",
          parameter.type);
    }
  }
  locate_parameter(call.finding, kernel, parameter, index);
  call.finding.summary = fmt::format("{} was given {}", declaration_of(parameter, index), problem);
  call.finding.why = "The argument stays as it was. If it was never set, the kernel does not launch.";
  slots[index].failure = conclude(call, status);
  call.is_harmless = true;
  return status;
}

cl_int CL_API_CALL set_shared_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = driver().clSetKernelArgSVMPointer(kernel, index, pointer);
  if (status != CL_SUCCESS) return status;
  Slot& slot = slots_of(kernel).at(index) = {};
  slot.is_set = slot.argument.is_shared_pointer = true;
  return status;
}

}  // namespace

void locate(Finding& finding, cl_kernel kernel, const std::string& label) {
  finding.kernel = name_of(kernel);
  finding.variable.clear();
  finding.excerpts = {engine().signature(kernel)};
  finding.excerpts.front().label = label;
}

cl_int check_arguments(cl_kernel kernel, std::vector<Argument>& arguments) {
  Call& call = *current_call();
  cl_int status = CL_SUCCESS;
  const std::vector<Slot>& slots = slots_of(kernel);
  for (cl_uint index = 0; index < slots.size(); ++index) {
    const Slot& slot = slots[index];
    const View* view = view_of(slot.memory);
    if (view != nullptr && view->buffer != slot.buffer.lock()) view = nullptr;
    arguments.push_back(slot.argument);
    if (view != nullptr) {
      arguments.back().view = *view;
      call.buffers.push_back(view->buffer);
    }
    if (status != CL_SUCCESS || (slot.is_set && (slot.memory == nullptr || view != nullptr))) continue;

    const Parameter parameter = engine().parameter(kernel, index);
    locate_parameter(call.finding, kernel, parameter, index);
    call.finding.summary =
        fmt::format("{} {}", declaration_of(parameter, index),
                    slot.is_set ? "has a buffer that was released before the launch" : "was never set");
    call.explained_by = slot.failure;
    status = slot.is_set ? CL_INVALID_MEM_OBJECT : CL_INVALID_KERNEL_ARGS;
  }
  return status;
}

void forget_arguments(const void* object) { all_slots().erase(object); }

void hook_arguments(cl_icd_dispatch& table) {
  table.clCloneKernel = clone_kernel;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = set_shared_pointer;
}

}  // namespace cltally::check
