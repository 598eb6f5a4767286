// Inputs that are made from a scatter's index and terms. Their files are in operands/.
#pragma once

#include "core/input_node.hpp"

namespace cltally::detail {

/// An index of shape (outer, along, inner), whose middle coordinate it replaces.
struct IndexAxis {
  std::uint64_t outer;
  std::uint64_t along;
  std::uint64_t inner;
};

/// Turns an index of rows into one of their elements, from 0. A bad index stays bad.
Node spread_node(const Node& rows, IndexRange range, std::uint64_t columns);
/// Each element `columns` times.
Node repeat_node(const Node& rows, std::uint64_t columns);
/// Each row of `values` times its coefficient, rounded to `type`.
Node scaled_node(const Node& values, std::uint64_t columns, const Node& coefficients, Type type);

/// Turns an index along the axis into one of all the bins, from 0. A bad index stays bad.
Node axis_bin_node(const Node& index, IndexRange range, IndexAxis axis);
/// For each element of an array that has only the `picked` coordinates along the axis, its position in the
/// `whole` array, or else just that coordinate.
Node axis_position_node(const Node& picked, IndexAxis axis, bool whole);

}  // namespace cltally::detail
