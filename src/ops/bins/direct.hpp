// A CPU's strategy for extremes, and for sums whose bins have few terms each. Each term goes straight into a
// small total, as in a loop written by hand. See cpu/direct.cl. Every job here has one column.
#pragma once

#include "ops/bins/extremes.hpp"

namespace cltally::detail {

struct DirectLayout {
  /// Whether only the bins that have terms get slots.
  bool is_sparse;
  /// See cpu/lone_terms.cl.
  bool has_filters;
  /// The work-items, each of which has `slots` slots in `stride` bytes.
  std::uint32_t owners;
  std::uint32_t slots;
  std::uint64_t stride;
  /// Of the claims and residues.
  std::uint64_t claim_bytes;
  std::uint64_t residue_bytes;
};

/// Nothing if the job does not suit this strategy.
std::optional<DirectLayout> direct_sum_layout(const Call& call, const ScatterAdd& job);
std::optional<DirectLayout> direct_extreme_layout(const Call& call, const ScatterAdd& job,
                                                  const Extremes& sought);

void add_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout);
void find_extremes_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout,
                            const Extremes& sought);

}  // namespace cltally::detail
