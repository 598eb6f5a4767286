#include "host_sum.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace cltally::cli::selftest {
namespace {

struct Rounded {
  double sum;
  double error;
};

/// Knuth's error-free addition.
Rounded two_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

}  // namespace

void HostSum::add(double term) {
  if (!std::isfinite(term)) {
    nonfinite_ += term;
    return;
  }
  std::size_t kept = 0;
  for (const double part : parts_) {
    const auto [sum, error] = two_sum(term, part);
    if (error != 0) parts_[kept++] = error;
    term = sum;
  }
  parts_.resize(kept);
  if (term != 0) parts_.push_back(term);
}

template <class T>
T HostSum::rounded() const {
  if (std::isnan(nonfinite_)) return std::numeric_limits<T>::quiet_NaN();
  if (nonfinite_ != 0) return static_cast<T>(nonfinite_);

  // From the top, until an addition is inexact. The parts that are left can then only break a tie.
  Rounded top = {0, 0};
  std::size_t left = parts_.size();
  while (left > 0 && top.error == 0) top = two_sum(top.sum, parts_[--left]);
  if (top.error == 0) return static_cast<T>(top.sum);
  const double neighbour = std::nextafter(top.sum, std::copysign(HUGE_VAL, top.error));
  if constexpr (std::is_same_v<T, float>) {
    // Rounding to odd first makes the second rounding right.
    return static_cast<float>(std::bit_cast<std::uint64_t>(top.sum) % 2 != 0 ? top.sum : neighbour);
  } else {
    const bool is_past_tie =
        neighbour - top.sum == 2 * top.error && left > 0 && (parts_[left - 1] < 0) == (top.error < 0);
    return is_past_tie ? neighbour : top.sum;
  }
}

template float HostSum::rounded() const;
template double HostSum::rounded() const;

}  // namespace cltally::cli::selftest
