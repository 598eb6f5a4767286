// An input as rows along some of its axes, and the programs in which a team holds a row.
#pragma once

#include <array>
#include <vector>

#include "ops/order/tuning.hpp"
#include "ops/work.hpp"

namespace cltally::detail {

/// See rows.cl.
struct Rows {
  std::uint64_t count;
  std::uint64_t length;
  std::uint64_t inner = 1;

  [[nodiscard]] std::array<std::uint64_t, 3> words() const { return {count, length, inner}; }
};

struct RowsOf {
  Node terms;
  Rows rows;
};

/// The rows are in the C order of the other axes. If those along them are not neighbours, `terms` is a view.
RowsOf rows_along(const Node& terms, const std::vector<std::uint64_t>& shape,
                  const std::vector<bool>& is_along);

/// An unsigned type for numbers up to `greatest`.
inline Type index_type(std::uint64_t greatest) { return greatest <= UINT32_MAX ? Scalar::u32 : Scalar::u64; }

/// The row of each of the positions.
Node row_node(const Node& positions, Rows rows);

/// Of Key in rows.cl.
inline std::uint64_t key_size(const InputNode& terms) { return terms.type.size() == 8 ? 8 : 4; }

inline OrderTuning order_tuning(const Call& call) {
  return order_tuning(call.tuning(), call.facts(), call.path());
}

/// The smallest team that holds so many keys, or else the largest.
std::uint64_t team_for(const OrderTuning& tuning, std::uint64_t length);

/// It has the input "term" and the constants of team.cl.
Program team_program(const Call& call, const OrderTuning& tuning, std::uint64_t team, const Node& terms);

/// The groups for so many tasks, of which each takes `each` at a time. On a CPU, tasks of `length` elements
/// are shared out only as far as that pays.
std::uint64_t groups_for(const Call& call, const KernelTuning& kernel, std::uint64_t tasks,
                         std::uint64_t each, std::uint64_t length = 1);

}  // namespace cltally::detail
