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
/// Room for the claims of `n` positions, and its size.
Claims claims_for(Call& call, std::uint64_t n);
std::uint64_t claim_bytes(const Call& call, std::uint64_t n);

}  // namespace cltally::detail
