#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace cltally::cli::selftest {

template <class T>
struct FloatSamples {
  /// A few binades around 1.
  std::vector<T> narrow;
  /// A third of any size, then their negatives, then a third near the subnormals.
  std::vector<T> wide;
  /// Few distinct values, with both zeros and subnormals, and near the end infinities and a NaN.
  std::vector<T> special;
  /// Named values whose sums carry, cancel and tie exactly, which random bits almost never do.
  std::vector<std::pair<const char*, std::vector<T>>> carrying;
};

/// Inputs of one length, which are the same on every machine.
struct Samples {
  explicit Samples(std::size_t length);

  /// Skewed indices below `bins`. A wide float and its negative have the same one.
  [[nodiscard]] std::vector<std::int32_t> indices(std::size_t bins) const;
  template <class T>
  [[nodiscard]] const FloatSamples<T>& floats() const {
    if constexpr (sizeof(T) == sizeof(float)) {
      return singles;
    } else {
      return doubles;
    }
  }

  std::size_t size;
  /// Any bits.
  std::vector<std::int32_t> integers;
  /// They rise from 0, in runs from one element to a good part of the whole. Some numbers are skipped.
  std::vector<std::int32_t> keys;
  FloatSamples<float> singles;
  FloatSamples<double> doubles;
};

}  // namespace cltally::cli::selftest
