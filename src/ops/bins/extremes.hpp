// The least or greatest of each bin's terms, or its position.
#pragma once

#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

struct Extremes {
  bool seeks_lowest;
  bool finds_position;
  /// The bits of an empty bin's result, and whether they are the caller's.
  std::uint64_t empty;
  bool is_empty_given;
  /// An index at position i lies at `i / inner % along` on the caller's axis.
  std::uint64_t inner = 1;
  std::uint64_t along = UINT64_MAX;
  /// See ScatterOptions.
  bool include_self = true;

  /// An integer's worst rank looks like an empty bin, which a position tells apart.
  [[nodiscard]] bool needs_positions(Type terms) const {
    return finds_position || ((is_empty_given || !include_self) && !terms.is_float());
  }

  /// See extreme_result.cl. Each of the caller's indices has become `spread` elements.
  [[nodiscard]] std::array<std::uint64_t, 4> rule(std::uint64_t spread) const {
    return {empty, inner * spread, along, 0};
  }
};

/// The job's `add` lets what the result holds take part.
void scatter_extremes(Call& call, const ScatterAdd& job, const Extremes& sought);

/// Adds the operands and constants of every program that seeks extremes. Returns the words in a position.
std::uint32_t add_extreme_operands(Program& program, const ScatterAdd& job, const Extremes& sought);

}  // namespace cltally::detail
