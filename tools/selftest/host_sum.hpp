#pragma once

#include <cstdint>
#include <vector>

namespace cltally::cli::selftest {

/// An exact sum by another method than the library's: Shewchuk's expansions, which keep every rounding error
/// as a further double. No partial sum may overflow.
class HostSum {
 public:
  void add(double term);
  /// Rounded once to float or double.
  template <class T>
  [[nodiscard]] T rounded() const;

 private:
  /// They do not overlap, and grow in size.
  std::vector<double> parts_;
  double nonfinite_ = 0;
};

template <class T>
std::vector<T> rounded(const std::vector<HostSum>& sums) {
  std::vector<T> totals;
  totals.reserve(sums.size());
  for (const HostSum& sum : sums) totals.push_back(sum.rounded<T>());
  return totals;
}

template <class T>
T host_sum(const std::vector<T>& terms) {
  HostSum sum;
  for (const T term : terms) sum.add(term);
  return sum.rounded<T>();
}

/// It starts again wherever the key changes, if there are keys.
template <class T>
std::vector<T> host_scan(const std::vector<T>& terms, const std::vector<std::int32_t>& keys = {}) {
  std::vector<T> prefixes(terms.size());
  HostSum sum;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i > 0 && !keys.empty() && keys[i] != keys[i - 1]) sum = {};
    sum.add(terms[i]);
    prefixes[i] = sum.rounded<T>();
  }
  return prefixes;
}

template <class T>
std::vector<T> host_bincount(const std::vector<std::int32_t>& index, const std::vector<T>& weights,
                             std::size_t bins) {
  std::vector<HostSum> sums(bins);
  for (std::size_t i = 0; i < index.size(); ++i) sums[index[i]].add(weights[i]);
  return rounded<T>(sums);
}

}  // namespace cltally::cli::selftest
