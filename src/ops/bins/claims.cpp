#include "ops/bins/claims.hpp"

#include <algorithm>
#include <bit>

namespace cltally::detail {
namespace {

/// The table is at most half full. A short call lasts as long as its longest search, so there it is emptier.
std::uint32_t claim_bits(const Call& call, std::uint64_t n) {
  const std::uint64_t roomy = std::min(8 * n, call.tuning().bins.max_one_launch_terms);
  return std::bit_width(std::max({2 * n, roomy, std::uint64_t{16}}) - 1);
}

}  // namespace

bool is_sparse(const ScatterAdd& job, std::uint64_t sparsity) {
  return job.index->size <= 1U << 29U && job.range.count / sparsity > job.index->size;
}

std::uint64_t claim_bytes(const Call& call, std::uint64_t n) {
  return 4 * ((std::uint64_t{1} << claim_bits(call, n)) + n);
}

Claims claims_for(Call& call, std::uint64_t n) {
  return {call.scratch(claim_bytes(call, n), Contents::zeros), claim_bits(call, n)};
}

}  // namespace cltally::detail
