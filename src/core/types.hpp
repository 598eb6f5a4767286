// Facts about element types that the public interface does not need.
#pragma once

#include <cstdint>
#include <string_view>

#include "cltally/type.hpp"

namespace cltally::detail {

/// What Type::structure was given. Equal ones are stored once, and never freed.
struct StructLayout {
  std::string name;
  std::string definition;
  std::size_t size;
  std::vector<Field> fields;

  friend bool operator==(const StructLayout&, const StructLayout&) = default;
};

bool is_identifier(std::string_view text);

/// The most that a type of this size can need.
std::size_t alignment_of(Type type);

/// Whether it is a struct that is smaller than its bits_type().
bool is_padded(Type type);

/// Throws UsageError, naming the argument, for a struct.
void require_numbers(Type type, const char* argument);

/// The same for a vector or a struct.
void require_scalars(Type type, const char* argument);

/// Throws UsageError unless the argument has as many elements as `other`.
void require_same_size(const char* argument, std::uint64_t size, const char* other, std::uint64_t other_size);

/// Throws UsageError, naming the argument, for more elements than kernels can number.
void require_length(std::uint64_t size, const char* argument);

/// Throws DeviceError if the product overflows.
std::uint64_t bytes_of(Type type, std::uint64_t size);

/// Half, bfloat16 or a vector of them. They are computed as floats, and kept in a struct as their bits.
bool is_short_float(Type type);

/// The type itself for integers, and for floats and structs the unsigned type that holds their bits.
Type bits_type(Type type);

/// An integer of any type, extended to 64 bits.
std::uint64_t widened(Type type, const void* bytes);

/// Of an integer type.
std::uint64_t greatest_integer(Type type);

/// Those of a scalar, with zeros above them.
std::uint64_t bits_of(const Value& value);

}  // namespace cltally::detail
