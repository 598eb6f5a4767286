// A sort as one step of a call.
#pragma once

#include <optional>

#include "launch/call.hpp"

namespace cltally::detail {

/// In scratch memory. Only the first `present[0]` of each are written.
struct Sorted {
  AnyArray keys;
  std::optional<AnyArray> values;
  AnyArray present;
};

/// Leaves out the absent keys. `values` may be null. With `greatest`, the keys are unsigned and none is
/// greater, which saves passes.
Sorted sort_in_scratch(Call& call, const Node& keys, const Node& values, bool descending = false,
                       std::optional<std::uint64_t> greatest = std::nullopt);

}  // namespace cltally::detail
