// For far more bins than terms: time and scratch memory go only to the bins that have some. See claims.cl.
#pragma once

#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

struct Claims {
  Buffer words{};
  std::uint32_t bits = 0;
};

/// Whether the job has so many rows of bins for each index.
bool is_sparse(const ScatterAdd& job, std::uint64_t sparsity);
/// Room for the claims of `n` positions.
Claims claims_for(Call& call, std::uint64_t n);

/// Both take a job of one column.
bool suits_sparse(const Call& call, const ScatterAdd& job);
void add_sparsely(Call& call, const ScatterAdd& job);

}  // namespace cltally::detail
