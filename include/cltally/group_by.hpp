// Statistics of the values that share a key.
#pragma once

#include <cstdint>
#include <vector>

#include "cltally/input.hpp"

namespace cltally {

/// A sum is as bincount()'s, and the others are as scatter()'s.
enum class GroupOp : std::uint8_t { sum, min, max, count, mean, variance, deviation, median };

struct GroupOptions {
  /// Values for each key, in rows; each result then has a row for each group.
  std::uint64_t columns = 1;
  /// A variance divides by the count less this.
  std::uint64_t ddof = 0;
  WaitList after{};
};

struct Groups {
  /// Each key once, in ascending order. Both zeros are +0, and all NaNs are one key, the last.
  AnyArray keys;
  /// An array for each operation.
  std::vector<AnyArray> results;
};

/// Keys and values are scalars of any type, in any order. An element whose key is absent is left out. One
/// whose value is absent still makes a group. The call waits for the device to find the number of groups.
Groups group_by(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                const std::vector<GroupOp>& ops = {GroupOp::sum}, const GroupOptions& options = {});

}  // namespace cltally
