#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <string>

namespace cltally::check {

/// The engine's entry points, to which the interception layer passes the program's calls.
cl_icd_dispatch& driver();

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

/// The first in a list of devices.
template <typename Function, typename... Keys>
cl_device_id query_device(Function function, Keys... keys) {
  struct Devices {
    cl_device_id all[64];
  };
  return query<Devices>(function, keys...).all[0];
}

inline std::string name_of(cl_kernel kernel) {
  return query_text(driver().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
}

}  // namespace cltally::check
