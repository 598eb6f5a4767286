#include "check/plugin/api/signature.hpp"

#include "check/plugin/code/prepare.hpp"

namespace cltally::check {

std::string name_of(cl_kernel kernel) {
  return query_text(simulator().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
}

Parameter::Parameter(cl_kernel kernel, cl_uint index)
    : name(query_text(simulator().clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME)),
      type(query_text(simulator().clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME)),
      space(query<cl_kernel_arg_address_qualifier>(simulator().clGetKernelArgInfo, kernel, index,
                                                   CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {}

bool Parameter::is_memory() const {
  return space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

std::string Parameter::declaration() const {
  std::string qualifier;
  if (type.ends_with('*')) {
    qualifier = is_local() ? "local " : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant " : "global ";
  }
  return qualifier + type + " " + name;
}

void locate(Finding& finding, cl_kernel kernel, const std::string& parameter, const std::string& label) {
  finding.kernel = name_of(kernel);
  finding.variable = parameter;
  const auto& declarations = build_notes(finding.kernel).declarations;
  const auto declaration = declarations.find(parameter);
  if (declaration == declarations.end()) return;
  finding.excerpts = {declaration->second};
  finding.excerpts.front().label = label;
}

}  // namespace cltally::check
