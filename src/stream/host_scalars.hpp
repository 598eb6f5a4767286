// Scalars that an accumulator keeps on the host between chunks, as their bits.
#pragma once

#include <cstdint>
#include <vector>

#include "cltally/array.hpp"

namespace cltally::detail {

using Bits = std::vector<std::uint64_t>;

Bits bits_in(const AnyArray& values);
AnyArray array_of(const Queue& queue, Type type, const Bits& bits);
/// Those of NaN, or for an integer 0.
std::uint64_t nan_bits(Type type);

/// Lower for better values, in the order of kernels/types/rank.cl.
std::int64_t badness(const Value& value, bool seeks_lowest, bool zeros_tie);
/// In the order of sort(): both zeros are equal, and NaN is last.
std::int64_t sort_rank(Type type, std::uint64_t bits);

}  // namespace cltally::detail
