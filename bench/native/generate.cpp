// The input data. Each element is a function of its position, whatever the number of threads.
#include <cmath>
#include <numbers>

#include "parallel.hpp"
#include "task.hpp"

namespace bench {
namespace {

enum class Stream : std::uint8_t { radius = 1, angle, integer, index };

/// Uniform in (0, 1), from the SplitMix64 generator at a chosen step.
double uniform(Stream stream, std::uint64_t position) {
  std::uint64_t bits = (position + (static_cast<std::uint64_t>(stream) << 48)) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return (static_cast<double>((bits ^ (bits >> 31)) >> 12) + 0.5) * 0x1p-52;
}

std::uint32_t random_word(std::uint64_t position) {
  return static_cast<std::uint32_t>(0x1p32 * uniform(Stream::integer, position));
}

/// Stores `shape(z)` for standard normal z, which the Box-Muller transform yields in pairs.
template <class T, class Shape>
void fill_from_normal(T* out, std::uint64_t size, Shape shape) {
  for_each_position((size + 1) / 2, [=](std::uint64_t pair) {
    const double radius = std::sqrt(-2 * std::log(uniform(Stream::radius, pair)));
    const double angle = 2 * std::numbers::pi * uniform(Stream::angle, pair);
    const double x = radius * std::cos(angle);
    const double y = radius * std::sin(angle);
    out[2 * pair] = static_cast<T>(shape(x));
    if (2 * pair + 1 < size) out[2 * pair + 1] = static_cast<T>(shape(y));
  });
}

template <class T>
void fill_values(std::string_view distribution, T* out, std::uint64_t size) {
  if (distribution == "normal") {
    fill_from_normal(out, size, [](double z) { return z; });
  } else if (distribution == "lognormal") {
    fill_from_normal(out, size, [](double z) { return std::exp2(std::clamp(6 * z, -30.0, 30.0)); });
  } else if (distribution == "integers") {
    // Half are negative, and their sums stay within 32 bits at every size in the benchmark.
    for_each_position(size, [=](std::uint64_t i) {
      out[i] = static_cast<T>(static_cast<int>(2000 * uniform(Stream::integer, i)) - 1000);
    });
  } else if (distribution == "words") {
    for_each_position(size, [=](std::uint64_t i) { out[i] = static_cast<T>(random_word(i)); });
  } else if (distribution == "matrices") {
    // An odd diagonal and one even corner make the determinant odd, so that products never decay to zero.
    for_each_position(size, [=](std::uint64_t i) {
      const std::uint32_t word = random_word(i);
      out[i] = static_cast<T>(i % 4 == 1 ? word & ~1U : (i % 4 == 2 ? word : word | 1U));
    });
  } else {
    throw std::invalid_argument("unknown distribution " + std::string(distribution));
  }
}

/// Lengths are 1 / u for uniform u, so each doubling up to 2^20 holds about as many elements as any other.
void fill_mixed_segments(std::int32_t* out, std::uint64_t size) {
  std::int32_t segment = 0;
  for (std::uint64_t start = 0; start < size; ++segment) {
    const auto length = static_cast<std::uint64_t>(std::min(1 / uniform(Stream::index, start), 0x1p20));
    std::fill_n(out + start, std::min(length, size - start), segment);
    start += length;
  }
}

void fill_index(std::string_view pattern, std::int32_t* out, std::uint64_t size, double bins) {
  const auto fill = [=](auto bin_at) {
    for_each_position(size, [=](std::uint64_t i) {
      out[i] = static_cast<std::int32_t>(std::clamp(bin_at(i), 0.0, bins - 1));
    });
  };
  if (pattern == "uniform") {
    fill([=](std::uint64_t i) { return bins * uniform(Stream::index, i); });
  } else if (pattern == "zipf") {
    const double octaves = std::log2(bins + 1);
    fill([=](std::uint64_t i) { return std::exp2(octaves * uniform(Stream::index, i)) - 1; });
  } else if (pattern == "sorted") {
    // Each run starts late by a random amount: even runs would line up with a kernel's tiles.
    const double step = bins / static_cast<double>(size);
    fill([=](std::uint64_t i) {
      const double even = step * static_cast<double>(i);
      return even - uniform(Stream::index, static_cast<std::uint64_t>(even));
    });
  } else if (pattern == "detector") {
    // The pixels of a square image, by distance from its centre and then by degree around it.
    const auto side = static_cast<std::uint64_t>(std::ceil(std::sqrt(static_cast<double>(size))));
    const double centre = static_cast<double>(side) / 2;
    const double rings_per_pixel = bins / 360 / (centre * std::numbers::sqrt2);
    fill([=](std::uint64_t i) {
      const std::uint64_t row = i / side;
      const double x = static_cast<double>(i % side) + 0.5 - centre;
      const double y = static_cast<double>(row) + 0.5 - centre;
      return 360 * std::floor(std::hypot(x, y) * rings_per_pixel) +
             180 * (1 + std::atan2(y, x) / std::numbers::pi);
    });
  } else if (pattern == "one") {
    fill([=](std::uint64_t /*i*/) { return bins / 3; });
  } else if (pattern == "anywhere") {
    for_each_position(size, [=](std::uint64_t i) {
      out[i] = static_cast<std::int32_t>(static_cast<double>(size) * uniform(Stream::index, i));
    });
  } else if (pattern == "1" || pattern == "1000") {
    const std::uint64_t length = std::stoull(std::string(pattern));
    for_each_position(size, [=](std::uint64_t i) { out[i] = static_cast<std::int32_t>(i / length); });
  } else if (pattern == "mixed") {
    fill_mixed_segments(out, size);
  } else {
    throw std::invalid_argument("unknown index pattern " + std::string(pattern));
  }
}

}  // namespace
}  // namespace bench

BENCH_EXPORT const char* bench_fill_values(const char* distribution, const char* type, void* out,
                                           std::uint64_t size) {
  return bench::error_of([&] {
    bench::with_type(
        type, [&](auto zero) { bench::fill_values(distribution, static_cast<decltype(zero)*>(out), size); });
  });
}

BENCH_EXPORT const char* bench_fill_index(const char* pattern, std::int32_t* out, std::uint64_t size,
                                          std::uint64_t bins) {
  return bench::error_of([&] { bench::fill_index(pattern, out, size, static_cast<double>(bins)); });
}
