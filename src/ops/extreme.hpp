// The parts of argmax that argmax_and_select and accumulators share.
#pragma once

#include "cltally/extreme.hpp"
#include "launch/call.hpp"

namespace cltally::detail {

struct Ranking {
  bool seek_lowest;
  /// Whether -0 equals +0.
  bool zeros_tie;
};

/// Of Total in kernels/monoids/extreme.cl.
constexpr std::size_t extreme_total_size = 16;

FutureExtremum<Value> find_extreme(const Queue& queue, const AnyInput& values, const ExtremeOptions& options,
                                   Ranking ranking);

/// Throws UsageError, naming `argument`, for a type without an order.
void require_ordered(Type type, const char* argument);

/// Adds the monoid that ranks the program's input `operand`, and returns the record it will fill.
AnyArray add_extreme(Call& call, Program& program, const char* operand, Ranking ranking);

FutureExtremum<Value> future_extremum(const AnyArray& record, const InputNode& ranked);

}  // namespace cltally::detail
