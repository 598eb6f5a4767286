#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/report/finding.hpp"

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace cltally::check {

/// A file's name as the report shows it: nothing for the program's own source text.
std::string shown_file(std::string_view compilers_name);

Excerpt quote(const llvm::Instruction& instruction, std::string label);
/// The calls of the always_inline functions that the instruction comes from, innermost first.
std::vector<Excerpt> inlined_calls(const llvm::Instruction& instruction);
Excerpt quote_signature(const llvm::Function& function, std::string label);

/// Clang embeds no source for a file that only a #line directive names, and LLVM then rejects the module.
void embed_source_everywhere(llvm::Module& module);

unsigned line_of(const llvm::Instruction& instruction);

}  // namespace cltally::check
