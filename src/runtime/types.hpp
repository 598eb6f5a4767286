// Facts about element types that the public interface does not need.
#pragma once

#include <cstdint>

#include "cltally/type.hpp"

namespace cltally::detail {

/// Throws DeviceError if the product overflows.
std::uint64_t bytes_of(Type type, std::uint64_t size);

/// The type itself for integers, and for floats the unsigned type that holds their bits.
Type bits_type(Type type);

/// An integer of any type, extended to 64 bits.
std::uint64_t widened(Type type, const void* bytes);

}  // namespace cltally::detail
