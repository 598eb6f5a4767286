#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cltally/select.hpp"

namespace cltally {

/// One of the parallel arrays that make up the records.
struct RecordColumn {
  Type type;
  /// Besides the element `x` and its position `i` it sees `k`, which numbers that element's records from 0.
  Expression value;
  /// Where it goes; by default a new array. It may not overlap anything else in the call.
  std::optional<AnyArray> into{};
};

struct ExpandOptions {
  /// The most records to write; by default the size of the shortest `into`. One of the two must be given.
  /// With 0 the call only finds needed().
  std::optional<std::uint64_t> capacity{};
  WaitList after{};
};

/// Each element yields `count` records, or none if that is negative. They are kept in input order.
Selection expand(const Queue& queue, const AnyInput& values, const Expression& count,
                 const std::vector<RecordColumn>& columns, const ExpandOptions& options = {});

}  // namespace cltally
