// Values that are hard to put in order.
#pragma once

#include <vector>

#include "support/harness.hpp"

namespace cltally::test {

/// Any bits; a few values, with the type's ends and both zeros; neighbouring values; and two far apart, in
/// equal numbers. Floats also come with some NaNs of either sign.
inline std::vector<HostArray> hard_orders(Scalar type, std::uint64_t size) {
  const bool is_float = Type(type).is_float();
  const HostArray ends =
      is_float ? numbers(type, {-infinity, lowest(type), -0.0L, 0, 1, largest(type), infinity})
               : numbers(type, {lowest(type), lowest(type), 0, 1, 2, largest(type), largest(type)});
  const HostArray picks = sample_indices(i32, size, 7, Skew::uniform, 0, size);
  const HostArray steps = sample_indices(i32, size, 100, Skew::zipf);
  const std::uint64_t one = numbers(type, {1}).bits(0);
  HostArray close(type, size);
  for (std::uint64_t i = 0; i < size; ++i) close.set_bits(i, one + steps.bits(i));
  std::vector<HostArray> all = {sample(type, size, Spread::full, size), gathered(ends, picks), close,
                                numbers(type, {3, 100}).cycled(size)};
  if (!is_float) return all;
  all.push_back(sample(type, size));
  for (std::uint64_t i = 5; i < size; i += size / 3 + 1)
    all.back().set_bits(i, i % 2 == 0 ? UINT64_MAX : UINT64_MAX >> (65 - 8 * Type(type).size()));
  return all;
}

/// Small inputs reach every strategy on the tiny queue. A full run adds the usual one, with longer inputs.
struct Scale {
  const Queue& queue;
  std::uint64_t times;
};

inline std::vector<Scale> scales() {
  std::vector<Scale> all = {{tiny_queue(), 1}};
  if (full_run()) all.push_back({queue(), 61});
  return all;
}

}  // namespace cltally::test
