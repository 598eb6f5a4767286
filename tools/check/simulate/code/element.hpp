#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "check/intercept/buffer.hpp"

namespace llvm {
class Argument;
class Value;
}  // namespace llvm

namespace cltally::check {

/// The size of what one index step covers, counting a multi-dimensional array as flat.
std::size_t element_size_of(const llvm::Value& variable);

/// The lengths of all dimensions but the first: {8} for `tile[4][8]`.
std::vector<std::int64_t> row_lengths_of(const llvm::Value& variable);

Element element_of(const llvm::Argument& pointer);

}  // namespace cltally::check
