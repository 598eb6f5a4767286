#pragma once

#include <string>
#include <string_view>

#include "check/finding.hpp"

namespace llvm {
class Function;
class Instruction;
}  // namespace llvm

namespace cltally::check {

/// A file's name as the report shows it: nothing for the program's own source text.
std::string shown_file(std::string_view compilers_name);

Excerpt quote(const llvm::Instruction& instruction, std::string label);
Excerpt quote_signature(const llvm::Function& function, std::string label);

unsigned line_of(const llvm::Instruction& instruction);

}  // namespace cltally::check
