// Sizes, bin counts and skews that between them reach every strategy of an operation on bins.
#pragma once

#include <cstdint>
#include <functional>

#include "support/harness.hpp"

namespace cltally::test {

struct Workload {
  const Queue& queue;
  std::uint64_t bins;
  /// Of i32.
  HostArray index;
  /// For the weights. It changes from one workload to the next.
  Spread spread;

  [[nodiscard]] AnyArray upload(const HostArray& values) const { return test::upload(values, queue); }
};

/// Whether to test the usual tuning beside the tiny one. That doubles the kernels and needs large inputs.
[[nodiscard]] bool tests_usual_tuning();

/// Bins that fit in local memory, that take slices of it, that are partitioned, and that outnumber what a
/// partition can serve; each with several skews. A failure in `check` names its workload.
void for_each_workload(std::uint64_t columns, const std::function<void(const Workload&)>& check);

/// The distance of each pixel of a square image from its centre: near in the array means near in the bins.
[[nodiscard]] HostArray ring_indices(std::uint64_t size, std::uint64_t bins);

}  // namespace cltally::test
