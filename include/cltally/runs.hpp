// Runs of equal neighbours in an input of scalars. As in sort(), -0 equals +0 and all NaNs are equal.
#pragma once

#include <cstdint>
#include <optional>

#include "cltally/select.hpp"

namespace cltally {

/// Keeps the first position of each run. Sort first to get each value once.
Selection unique(const Queue& queue, const AnyInput& values, const SelectOptions& options = {});

struct RunLengthOptions {
  /// Where the results go; by default new arrays. They may not overlap anything else in the call.
  std::optional<AnyArray> values_into{};
  std::optional<AnyArray> lengths_into{};
  /// Of the lengths: a 32- or 64-bit integer that can hold the input's size. By default that of
  /// `lengths_into`, or else `uint64_t`.
  std::optional<Type> type{};
  /// The most runs to write; by default the size of the shortest array above, or else of the input.
  std::optional<std::uint64_t> capacity{};
  WaitList after{};
};

/// Column 0 has the first element of each run, and column 1 the run's length.
Selection run_length_encode(const Queue& queue, const AnyInput& values, const RunLengthOptions& options = {});

}  // namespace cltally
