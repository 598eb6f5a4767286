#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <string>

#include "check/plugin/checks/buffer.hpp"

// Each hook_* function replaces some of Oclgrind's entry points with ones that behave more like a GPU's.
namespace cltally::check {

/// Oclgrind's own entry points.
cl_icd_dispatch& simulator();

void hook_device(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_memory(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_arguments(cl_icd_dispatch& table);
void hook_launches(cl_icd_dispatch& table);

std::size_t local_memory_limit();

/// While one is open, commands may have to wait, and another thread must be able to complete it.
bool user_event_is_open();

/// Starts to follow a buffer, a sub-buffer or an image that was just created.
void track(cl_mem memory);
/// Null unless `memory` is a live memory object.
const View* view_of(cl_mem memory);

/// Collects what each argument of `kernel` points to, and fails if one is not fit for a launch.
cl_int check_arguments(cl_kernel kernel, std::vector<View>& views);

/// A program that builds something else after a failed build, and runs that, has handled the failure.
void forgive_replaced_builds();

/// A fixed-size answer of one of the clGet*Info functions.
template <typename T, typename Function, typename... Keys>
T query(Function function, Keys... keys) {
  T value{};
  function(keys..., sizeof(T), &value, nullptr);  // NOLINT(bugprone-sizeof-expression): T may be a handle
  return value;
}

template <typename Function, typename... Keys>
std::string query_text(Function function, Keys... keys) {
  std::size_t size = 0;
  if (function(keys..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return "";
  std::string text(size, '\0');
  function(keys..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace cltally::check
