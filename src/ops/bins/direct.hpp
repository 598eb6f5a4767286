// A CPU's strategy for extremes, and for sums whose bins have few terms each. Each term goes straight into a
// small total, as in a loop written by hand. See cpu/direct.cl and cpu/buckets.cl. Every job here has one
// column.
#pragma once

#include "ops/bins/extremes.hpp"

namespace cltally::detail {

struct DirectLayout {
  /// The work-items, each of which has `room` slots in `stride` bytes.
  std::uint32_t owners;
  std::uint32_t room;
  std::uint64_t stride;
  std::uint64_t residue_bytes;
  /// 0 if there is a slot for every bin. Otherwise see cpu/buckets.cl.
  std::uint32_t buckets = 0;
  std::uint64_t tile = 0;
  std::uint64_t table_bytes = 0;
  std::uint64_t moved_bytes = 0;
  /// See cpu/lone_terms.cl.
  std::uint64_t filter_bytes = 0;
};

/// Nothing if the job does not suit this strategy.
std::optional<DirectLayout> direct_sum_layout(const Call& call, const ScatterAdd& job);
std::optional<DirectLayout> direct_extreme_layout(const Call& call, const ScatterAdd& job,
                                                  const Extremes& sought);

void add_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout);
void find_extremes_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout,
                            const Extremes& sought);

}  // namespace cltally::detail
