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

/// Exact sums are kept in limbs of 32 places, so two halves make a carry.
template <class T>
std::vector<T> at_limb_edges(Random& random, std::size_t size, std::size_t count, int limbs) {
  const T factors[] = {1, 1, 1, 1, 1, -1, 3, 0.5};
  std::vector<T> values(size);
  for (std::size_t k = 0; k < std::min(count, size); ++k) {
    const int limb = static_cast<int>(random() % limbs) - limbs / 2;
    const T value = std::ldexp(factors[random() % std::size(factors)], 32 * limb - 1);
    // The second half of sparse values has nothing but the carry to tell it which places are in use.
    values[count < size ? random() % (size / 2) : k] = value;
  }
  return values;
}

/// 1 and -1 in turn among half-steps. In the second half, tiny values come and go that break the ties.
template <class T>
std::vector<T> tying(Random& random, std::size_t size) {
  const T half_step = std::numeric_limits<T>::epsilon() / 2;
  T one = -1;
  T tiny = std::ldexp(half_step, -40);
  std::vector<T> values(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t choice = random() % 16;
    if (choice < 2) {
      values[i] = one = -one;
    } else if (choice == 2 && i > size / 2) {
      values[i] = tiny = -tiny;
    } else {
      values[i] = choice < 11 ? half_step : -half_step;
    }
  }
  return values;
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
  samples.carrying = {{"limb edges", at_limb_edges<T>(random, size, size, 1)},
                      {"sparse", at_limb_edges<T>(random, size, 30, 1)},
                      {"sparse and wide", at_limb_edges<T>(random, size, 30, 6)},
                      {"ties", tying<T>(random, size)}};
  std::vector<T>& vanishing = samples.carrying.emplace_back("vanishing", samples.narrow).second;
  for (std::size_t i = 0; i < third; ++i) vanishing[third + i] = -vanishing[i];
  std::fill(vanishing.begin() + static_cast<std::ptrdiff_t>(2 * third), vanishing.end(), T{0});
  std::vector<T> halves(size);
  for (std::size_t k = 0; k < 4 && size != 0; ++k) halves[k * (size / 8)] = -0.5;
  samples.carrying.emplace_back("four halves", std::move(halves));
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
