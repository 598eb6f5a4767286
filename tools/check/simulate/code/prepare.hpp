#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "check/report/finding.hpp"

namespace llvm {
class Module;
}

namespace cltally::check {

/// Metadata that names the private variable behind an alloca, or behind the `freeze` that stands for a
/// variable's value before its first assignment.
inline constexpr const char* variable_metadata = "cltally.variable";

/// Kernels are compiled without optimisation, so that every access in the source is seen on its own line.
/// This pass then moves scalars into registers, which wins back most of the speed.
void prepare(llvm::Module& module);

/// What the latest build showed about a kernel, for checking the API calls that concern it.
struct BuildNotes {
  std::map<std::string, Excerpt> declarations;  ///< By parameter; the kernel's own is under "".
  std::size_t overcounted_local_bytes = 0;
  std::string missing_function;  ///< Called by the program, but neither defined nor known to Oclgrind.
};
BuildNotes& build_notes(const std::string& kernel);

}  // namespace cltally::check
