// Gives each distinct key a bin, so that groups become a scatter. These functions wait for the device.
#pragma once

#include "ops/order/rows.hpp"

namespace cltally::detail {

struct Numbering {
  /// In ascending order.
  AnyArray keys;
  /// The bin of each element, which is out of range if its key is absent.
  AnyArray index;
  IndexRange range;
  /// Each key's bin, from 0. Null if the bins are the keys' ranks.
  Node bins;
  /// The position that each element of the index stands for. Null if it is its own.
  Node order;
};

/// By hashing, unless most keys are distinct or the device cannot; then by sorting.
Numbering number_keys(const Queue& queue, const AnyInput& keys, const WaitList& after);

}  // namespace cltally::detail
