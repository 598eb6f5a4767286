#pragma once

#include <string>

#include "check/plugin/api/hooks.hpp"

namespace cltally::check {

std::string name_of(cl_kernel kernel);

/// One parameter of a kernel, as it is declared.
struct Parameter {
  Parameter(cl_kernel kernel, cl_uint index);

  bool is_local() const { return space == CL_KERNEL_ARG_ADDRESS_LOCAL; }
  bool is_memory() const;
  /// "int n" or "global float* out".
  std::string declaration() const;

  std::string name;
  std::string type;
  cl_kernel_arg_address_qualifier space;
};

/// Points a finding at a kernel's declaration, or at one parameter in it.
void locate(Finding& finding, cl_kernel kernel, const std::string& parameter, const std::string& label);

}  // namespace cltally::check
