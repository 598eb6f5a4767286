// The right results, found one element at a time. Sums use MPFR and none of the library's arithmetic.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "support/host_array.hpp"

namespace cltally::test {

/// A sum that never rounds until it is stored.
class ExactSum {
 public:
  ExactSum();
  ~ExactSum();

  void clear();
  void add(Real term);
  /// Rounds once to a float cell, or wraps to an integer one.
  void store(HostArray& out, std::uint64_t cell) const;
  /// Divides by `count` and rounds once to a float cell. The sum is spent.
  void store_mean(HostArray& out, std::uint64_t cell, std::uint64_t count);

 private:
  struct Registers;
  std::unique_ptr<Registers> registers_;
};

/// Floats keep their type and integers widen to 64 bits.
[[nodiscard]] Type default_total(Type terms);

/// One element.
[[nodiscard]] HostArray exact_sum(const HostArray& terms, std::optional<Type> type = {});

struct ScanRules {
  bool exclusive = false;
  /// Must be a value of the result's type.
  Real initial = 0;
  std::optional<Type> type{};
};

[[nodiscard]] HostArray exact_scan(const HostArray& terms, const ScanRules& rules = {});

/// `start` with the weights added to it. Indices out of range are dropped.
[[nodiscard]] HostArray exact_bincount(const HostArray& index, const HostArray& weights, HostArray start,
                                       int base = 0);
[[nodiscard]] HostArray exact_counts(const HostArray& index, HostArray start, int base = 0);

enum class End : std::uint8_t { low, high };

/// What argmin or argmax finds in values that are not empty.
[[nodiscard]] std::uint64_t position_of(End end, const HostArray& values);
/// What min or max finds, as one element.
[[nodiscard]] HostArray extreme_of(End end, const HostArray& values);

[[nodiscard]] std::vector<std::uint64_t> positions_where(const HostArray& values,
                                                         const std::function<bool(Real)>& matches);
/// `values[ids[i] - base]` for ids that are all in range.
[[nodiscard]] HostArray gathered(const HostArray& values, const HostArray& ids, int base = 0);

}  // namespace cltally::test
