// The part of sum that accumulators share.
#pragma once

#include "cltally/total.hpp"
#include "launch/call.hpp"

namespace cltally::detail {

/// Launches the sum of `terms` into the one element of `result`.
void launch_sum(Call& call, const Node& terms, const AnyArray& result, Precision precision);

/// Waits for an array of one element, and reads it.
Value read_value(const AnyArray& record);

}  // namespace cltally::detail
