// How cltally reads an expression: as C does, except that numbers of mixed types compare as people expect.
#pragma once

#include <string>
#include <vector>

#include "cltally/input.hpp"

namespace cltally::detail {

/// The text with the casts that make C read it so. Where it calls a `cltally_` function, it needs
/// kernels/operands/comparisons.cl. `variables` are its names besides `i` and its arguments.
/// Throws CompileError for text that C would misread.
std::string as_c(const Expression& expression, const std::vector<Variable>& variables);

/// Whether it is an integer that is negative, or too large for a long. Nothing else about an argument's value
/// changes how a text is read.
bool has_top_bit(const Value& value);

}  // namespace cltally::detail
