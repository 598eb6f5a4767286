// The calls that `tune` times, with inputs whose right results the host finds by plain integer arithmetic.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cltally/queue.hpp"

namespace cltally::detail {

struct Workload {
  std::string name;
  /// The numbers to vary, in order. See candidates_for.
  std::vector<std::string> numbers;
  /// Settings that steer the call to the kernels that use them.
  std::string steering;
  /// Enqueues the call.
  std::function<void(const Queue&)> run;
  /// Makes the same call and checks its result.
  std::function<bool(const Queue&)> is_right;
};

/// Their arrays belong to the context of `queue`.
std::vector<Workload> workloads(const Queue& queue, std::uint64_t elements);

}  // namespace cltally::detail
