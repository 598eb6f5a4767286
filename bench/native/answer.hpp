// Where the oracle puts a right answer, and the sums that most answers are made from.
#pragma once

#include <vector>

#include "parallel.hpp"
#include "true_sum.hpp"

namespace bench {

template <class T>
struct Answer {
  T* results;
  /// Beside each float total, the sum of its terms' absolute values.
  float* magnitudes;

  void store(std::uint64_t i, const TrueSum<T>& total) const {
    results[i] = total.template rounded<T>();
    if constexpr (std::is_floating_point_v<T>) magnitudes[i] = total.magnitude();
  }
};

/// For each part of [0, size), the sum of the terms before it; then the sum of them all.
template <class T, class Term>
std::vector<TrueSum<T>> sums_before_parts(std::uint64_t size, Term term) {
  std::vector<TrueSum<T>> sums(parts_for(size) + 1);
  in_parts(size, parts_for(size), [&](std::uint64_t part, std::uint64_t first, std::uint64_t last) {
    TrueSum<T> total;
    for (std::uint64_t i = first; i < last; ++i) total.add(term(i));
    sums[part + 1] = total;
  });
  for (std::size_t part = 1; part < sums.size(); ++part) sums[part].add(sums[part - 1]);
  return sums;
}

}  // namespace bench
