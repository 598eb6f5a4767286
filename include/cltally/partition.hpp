#pragma once

#include <optional>
#include <vector>

#include "cltally/select.hpp"

namespace cltally {

/// One of the parallel arrays that a partition splits. The outputs may not overlap anything else in the call.
struct PartitionColumn {
  /// What to split; by default the tested elements.
  std::optional<AnyInput> from{};
  /// Where each side goes; by default a new array. A side's capacity is the size of its shortest array, or
  /// else of the input.
  std::optional<AnyArray> matching{};
  std::optional<AnyArray> rest{};
};

struct PartitionOptions {
  /// None means one default column.
  std::vector<PartitionColumn> columns{};
  WaitList after{};
};

/// Both sides keep the input order.
struct Partitioned {
  Selection matching;
  Selection rest;
};

/// Splits the positions at which `where` is true from those at which it is false.
Partitioned partition(const Queue& queue, const AnyInput& values, const Expression& where,
                      const PartitionOptions& options = {});

}  // namespace cltally
