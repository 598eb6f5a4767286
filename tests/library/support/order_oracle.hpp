// The right quantiles, rankings and groups, found by sorting on the host.
#pragma once

#include <cstdint>
#include <vector>

#include "support/host_array.hpp"

namespace cltally::test {

/// The positions of each segment's elements.
using Members = std::vector<std::vector<std::uint64_t>>;

/// Along the middle axis of this shape.
[[nodiscard]] Members rows_of(std::uint64_t outer, std::uint64_t length, std::uint64_t inner = 1);
/// Indices out of range are dropped.
[[nodiscard]] Members bins_of(const HostArray& index, std::uint64_t bins);

/// Places in `row`, in the order of a stable sort of its elements. NaN is greatest.
[[nodiscard]] std::vector<std::uint64_t> order_of(const HostArray& values,
                                                  const std::vector<std::uint64_t>& row,
                                                  bool descending = false);

/// For each q, a result for each segment.
[[nodiscard]] HostArray exact_quantiles(const HostArray& values, const Members& segments,
                                        const std::vector<double>& q);

struct HostGroups {
  HostArray keys;
  /// Each element's group.
  HostArray index;
};

[[nodiscard]] HostGroups groups_of(const HostArray& keys);

}  // namespace cltally::test
