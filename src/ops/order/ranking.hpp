// Puts the first elements of each row in order, as a step of a call.
#pragma once

#include <optional>

#include "ops/order/rows.hpp"

namespace cltally::detail {

/// See ranking.cl.
struct Ranked {
  /// How many of each row.
  std::uint64_t kept;
  std::optional<AnyArray> values;
  /// A new array.
  std::optional<AnyArray> positions;
};

/// The longest row that is sorted in one launch.
std::uint64_t max_short_row(const Call& call, const OrderTuning& tuning, const InputNode& terms);

void rank_rows(Call& call, const Node& terms, Rows rows, bool descending, const Ranked& ranked);

}  // namespace cltally::detail
