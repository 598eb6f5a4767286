#include "samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace cltally::cli::selftest {
namespace {

/// The standard fixes this engine's output, but not that of its distributions.
using Random = std::mt19937_64;

template <class T>
T random_float(Random& random, int lowest_exponent, int exponents) {
  constexpr int digits = std::numeric_limits<T>::digits;
  const auto significand = static_cast<T>(random() >> (64 - digits));
  const int exponent = lowest_exponent + static_cast<int>(random() % exponents);
  return std::ldexp(random() % 2 == 0 ? significand : -significand, exponent - digits);
}

template <class T>
FloatSamples<T> float_samples(Random& random, std::size_t size) {
  using Limits = std::numeric_limits<T>;
  constexpr int lowest = Limits::min_exponent - 20;
  // This leaves room for the sum of 2^24 terms.
  constexpr int highest = Limits::max_exponent - 25;
  const T common[] = {0, -T{0}, Limits::denorm_min(), -Limits::denorm_min(), 1.5, -1.5, 7, -0.25};
  const std::size_t third = size / 3;
  FloatSamples<T> samples;
  for (std::size_t i = 0; i < size; ++i) {
    samples.narrow.push_back(random_float<T>(random, -4, 8));
    samples.special.push_back(common[random() % std::size(common)]);
    if (i >= third && i < 2 * third) {
      samples.wide.push_back(-samples.wide[i - third]);
    } else {
      samples.wide.push_back(random_float<T>(random, lowest, i < third ? highest - lowest : 30));
    }
  }
  if (size >= 100) {
    samples.special[size - 70] = Limits::infinity();
    samples.special[size - 40] = -Limits::infinity();
    samples.special[size - 9] = Limits::quiet_NaN();
  }
  return samples;
}

}  // namespace

Samples::Samples(std::size_t length) : size(length) {
  Random random(length);
  for (std::size_t i = 0; i < size; ++i) integers.push_back(static_cast<std::int32_t>(random()));
  for (std::int32_t key = 0; keys.size() < size; key += random() % 8 == 0 ? 3 : 1) {
    const std::size_t longest = key % 101 == 50 ? size / 16 + 1 : 20;
    keys.resize(std::min<std::size_t>(size, keys.size() + 1 + random() % longest), key);
  }
  singles = float_samples<float>(random, size);
  doubles = float_samples<double>(random, size);
}

std::vector<std::int32_t> Samples::indices(std::size_t bins) const {
  std::vector<std::int32_t> index(size);
  for (std::size_t i = 0; i < size; ++i) {
    const auto bits = static_cast<std::uint32_t>(integers[i % std::max<std::size_t>(size / 3, 1)]);
    index[i] =
        static_cast<std::int32_t>((bits >> 2U) % (bits % 4 == 0 ? std::min<std::size_t>(bins, 3) : bins));
  }
  return index;
}

}  // namespace cltally::cli::selftest
