// The strategy for bins that have few terms each. Each term goes straight to the global bins, unless it finds
// its bin in a small cache. See cached.cl. Every job here has one column.
#pragma once

#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

struct CachedLayout {
  /// Whether the global bins are one for each position, rather than for each bin.
  bool has_claims;
  /// See double_bins.cl.
  bool in_doubles;
  Chunks terms;
  /// The most that a group can leave, if the bins are in doubles.
  std::uint64_t residues;
  std::uint64_t bin_bytes;
};

/// Nothing if the job does not suit this strategy.
std::optional<CachedLayout> cached_layout(const Call& call, const ScatterAdd& job);
void add_cached(Call& call, const ScatterAdd& job, const CachedLayout& layout);

}  // namespace cltally::detail
