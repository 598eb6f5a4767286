#pragma once

#include <cstddef>
#include <string>

#include "cltally/type.hpp"

namespace cltally::cli {

/// Appends one line for each element, with the fewest digits that read back as the same value of its type.
void append_lines(std::string& text, Scalar scalar, const void* elements, std::size_t count);

}  // namespace cltally::cli
