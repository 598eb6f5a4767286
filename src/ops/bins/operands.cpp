#include "ops/bins/operands.hpp"

#include <algorithm>
#include <array>

namespace cltally::detail {
namespace {

Type index_type(std::uint64_t count) { return count <= INT32_MAX ? Scalar::u32 : Scalar::u64; }

/// Completes a node whose file includes operands/axis.cl.
Node on_axis(InputNode node, IndexAxis axis) {
  const std::array<std::uint64_t, 4> divisors = {axis.inner, reciprocal_of(axis.inner), axis.along,
                                                 reciprocal_of(axis.along)};
  node.arguments.push_back({"axis", Value({Scalar::u64, 4}, divisors.data())});
  node.constants.emplace_back("is_long", node.size >= UINT32_MAX);
  node.constants.emplace_back("has_outer", axis.outer > 1);
  return make_node(std::move(node));
}

}  // namespace

Node spread_node(const Node& rows, IndexRange range, std::uint64_t columns) {
  return in_rows({.file = "bins/operands/spread.cl",
                  .type = index_type(range.count * columns),
                  .size = rows->size * columns,
                  .parts = {{"rows", rows}},
                  .arguments = {{"limit", Value(range.count)}, {"base", Value(range.base)}}},
                 columns);
}

Node repeat_node(const Node& rows, std::uint64_t columns) {
  if (columns == 1) return rows;
  return in_rows({.file = "bins/operands/repeat.cl",
                  .type = rows->type,
                  .size = rows->size * columns,
                  .parts = {{"rows", rows}}},
                 columns);
}

Node scaled_node(const Node& values, std::uint64_t columns, const Node& coefficients, Type type) {
  return make_node({.file = "bins/operands/scaled.cl",
                    .type = type,
                    .size = values->size,
                    .parts = {{"source", values}, {"other1", repeat_node(coefficients, columns)}}});
}

Node axis_bin_node(const Node& index, IndexRange range, IndexAxis axis) {
  return on_axis({.file = "bins/operands/axis_bin.cl",
                  .type = index_type(axis.outer * range.count * axis.inner),
                  .size = index->size,
                  .parts = {{"source", index}},
                  .arguments = {{"limit", Value(range.count)}, {"base", Value(range.base)}}},
                 axis);
}

Node axis_position_node(const Node& picked, IndexAxis axis, bool whole) {
  return on_axis({.file = "bins/operands/axis_position.cl",
                  .type = index_type(axis.outer * axis.along * axis.inner),
                  .size = axis.outer * picked->size * axis.inner,
                  .parts = {{"picked", picked}},
                  .arguments = {{"length", Value(axis.along)}},
                  .constants = {{"whole", whole}}},
                 {axis.outer, picked->size, axis.inner});
}

}  // namespace cltally::detail
