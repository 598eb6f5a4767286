// The comparison of a contestant's result with the right answer.
#include <bit>
#include <cmath>

#include "parallel.hpp"
#include "task.hpp"

namespace bench {
namespace {

template <class Matches>
std::uint64_t first_mismatch(std::uint64_t length, Matches matches) {
  std::vector<std::uint64_t> found(parts_for(length), length);
  in_parts(length, found.size(), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    while (first < last && matches(first)) ++first;
    if (first < last) found[part] = first;
  });
  return std::ranges::min(found);
}

template <class T>
std::uint64_t compare(const T* got, const T* expected, const float* magnitudes, std::uint64_t length,
                      double tolerance) {
  if (tolerance == 0) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return first_mismatch(length, [=](std::uint64_t i) {
      return std::bit_cast<Bits>(got[i]) == std::bit_cast<Bits>(expected[i]);
    });
  }
  return first_mismatch(length, [=](std::uint64_t i) {
    return std::abs(static_cast<double>(got[i]) - static_cast<double>(expected[i])) <=
           tolerance * magnitudes[i];
  });
}

}  // namespace
}  // namespace bench

/// Finds the first wrong element, or `length`. A tolerance of 0 compares bits.
BENCH_EXPORT const char* bench_compare(const char* type, const void* got, const void* expected,
                                       const float* magnitudes, std::uint64_t length, double tolerance,
                                       std::uint64_t* position) {
  return bench::error_of([&] {
    *position = bench::with_type(type, [&](auto zero) {
      using T = decltype(zero);
      return bench::compare(static_cast<const T*>(got), static_cast<const T*>(expected), magnitudes, length,
                            tolerance);
    });
  });
}
