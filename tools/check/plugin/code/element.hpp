#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class Argument;
class Value;
}  // namespace llvm

namespace cltally::check {

/// The size of what one index step covers, counting a multi-dimensional array as flat.
std::size_t element_size_of(const llvm::Value& variable);

/// The lengths of all dimensions but the first: {8} for `tile[4][8]`.
std::vector<std::int64_t> row_lengths_of(const llvm::Value& variable);

/// A flat index as the source would write it: "[1][2]" for 10 in rows of 8.
std::string subscripts_for(std::int64_t index, const std::vector<std::int64_t>& row_lengths);

/// A buffer's element type, kept after the program that declared it is gone.
struct Element {
  struct Field {
    std::string name;
    std::size_t offset;
    std::size_t size;
  };
  enum class Number { other, signed_integer, unsigned_integer, floating };

  std::size_t size = 1;
  std::vector<Field> fields;  ///< A struct's scalar members, without padding, arrays and unions.
  Number number = Number::other;

  /// One element as a number, or else in hexadecimal.
  std::string show(const unsigned char* bytes) const;
};

Element element_of(const llvm::Argument& pointer);

}  // namespace cltally::check
