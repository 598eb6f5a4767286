#include "ops/order/rows.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "core/support.hpp"

namespace cltally::detail {

RowsOf rows_along(const Node& terms, const std::vector<std::uint64_t>& shape,
                  const std::vector<bool>& is_along) {
  Rows rows = {1, 1, 1};
  bool are_neighbours = true;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (shape[d] == 1) continue;
    are_neighbours = are_neighbours && !(is_along[d] && rows.inner != 1);
    if (!is_along[d] && rows.length != 1) rows.inner *= shape[d];
    (is_along[d] ? rows.length : rows.count) *= shape[d];
  }
  if (terms->size == 0) return {terms, {rows.count, rows.length}};
  if (are_neighbours) return {terms, rows};

  const std::vector<std::int64_t> strides = dense_strides(shape);
  Layout moved;
  for (const bool is_last : {false, true}) {
    for (std::size_t d = 0; d < shape.size(); ++d) {
      if (is_along[d] != is_last) continue;
      moved.shape.push_back(shape[d]);
      moved.strides.push_back(strides[d]);
    }
  }
  return {node_of(view(Access::make<AnyInput>(terms), moved)), {rows.count, rows.length}};
}

Node row_node(const Node& positions, Rows rows) {
  const Type type = positions->type;
  return make_node({.file = "order/operands/row_of.cl",
                    .type = type,
                    .size = positions->size,
                    .parts = {{"source", positions}},
                    .arguments = {{"inner", Value(rows.inner)}, {"span", Value(rows.inner * rows.length)}}});
}

std::uint64_t team_for(const OrderTuning& tuning, std::uint64_t length) {
  const auto found = std::ranges::lower_bound(tuning.teams, divide_up(length, tuning.keys));
  return found != tuning.teams.end() ? *found : tuning.teams.back();
}

Program team_program(const Call& call, const OrderTuning& tuning, std::uint64_t team, const Node& terms) {
  KernelTuning kernel = tuning.search;
  kernel.group = team <= (call.path() == Path::nvidia ? 32 : 1) ? tuning.small.group : team;
  kernel.registers *= key_size(*terms) / 4;
  Program program(shape_for(call, kernel, terms->widest()));
  program.input("term", terms).define({{"TEAM", team}, {"KEYS", tuning.keys}});
  return program;
}

std::uint64_t groups_for(const Call& call, const KernelTuning& kernel, std::uint64_t tasks,
                         std::uint64_t each, std::uint64_t length) {
  const std::uint64_t worthwhile =
      divide_up(tasks * std::max<std::uint64_t>(length, 1), call.tuning().min_chunk);
  return std::min({divide_up(tasks, each), worthwhile, group_limit(call, kernel)});
}

}  // namespace cltally::detail
