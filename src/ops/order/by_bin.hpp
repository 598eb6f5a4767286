// Values in the order of their bins, so that each bin is a segment.
#pragma once

#include "ops/sort/sort.hpp"

namespace cltally::detail {

/// Each term's bin, from 0. It is absent where the term is, or where its index is out of range.
Node bin_node(const Node& terms, const Node& index, IndexRange range);

/// Where each of the `bins` starts among the sorted keys. The last offset is their end, or `least_end` if
/// that is more.
AnyArray offsets_of(Call& call, const Sorted& by_bin, std::uint64_t bins, std::uint64_t least_end = 0);

}  // namespace cltally::detail
