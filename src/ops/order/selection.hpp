// The ways to find quantiles, each as a step of a call whose arguments are declared and checked.
#pragma once

#include <vector>

#include "ops/order/rows.hpp"

namespace cltally::detail {

struct Quantiles {
  std::vector<double> q;
  /// For each q, a result for each segment.
  AnyArray result;
  /// The bits of the result for no elements.
  std::uint64_t empty;
};

/// With `offsets`, only the count of `rows` matters.
void find_quantiles(Call& call, const Node& terms, Rows rows, const Node& offsets, const Quantiles& sought);

/// Element i belongs to bin `index[i] - range.base`, or to none if that is out of range.
void find_quantiles_by_bin(Call& call, const Node& terms, const Node& index, IndexRange range,
                           const Quantiles& sought);

}  // namespace cltally::detail
