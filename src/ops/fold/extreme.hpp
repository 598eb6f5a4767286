// The parts of argmax that argmax_and_select and accumulators share.
#pragma once

#include "cltally/extreme.hpp"
#include "cltally/segments.hpp"
#include "launch/call.hpp"

namespace cltally::detail {

/// Of total_t in kernels/accumulators/extreme_position.cl.
constexpr std::size_t extreme_total_size = 16;

/// For min and max, -0 is below +0. For argmin and argmax the two are equal.
FutureExtremum<Value> find_extreme(const Queue& queue, const Node& values, Reduction sought,
                                   const WaitList& after = {});

/// Throws UsageError, naming `argument`, for a type without an order.
void require_ordered(Type type, const char* argument);

/// Gives a select's program the input `key` and its accumulator, and returns the record that it will fill.
AnyArray add_argmax(Call& call, Program& program, const Node& key);

FutureExtremum<Value> future_extremum(const AnyArray& record, const InputNode& ranked);

}  // namespace cltally::detail
