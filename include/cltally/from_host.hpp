// The operations on host data of any size. What is too long for one quick transfer goes through an
// accumulator, in memory that does not grow with it, and is then exact whatever precision was asked for.
// Each call is done with the host data when it returns, and has thrown any IndexError.
#pragma once

#include <optional>
#include <vector>

#include "cltally/accumulators.hpp"
#include "cltally/bincount.hpp"
#include "cltally/scan.hpp"
#include "cltally/sum.hpp"

namespace cltally {

Value sum(const Queue& queue, const HostInput& values, const SumOptions& options = {});

Value mean(const Queue& queue, const HostInput& values, const MomentOptions& options = {});
Value variance(const Queue& queue, const HostInput& values, const MomentOptions& options = {});
Value deviation(const Queue& queue, const HostInput& values, const MomentOptions& options = {});

std::optional<Value> min(const Queue& queue, const HostInput& values);
std::optional<Value> max(const Queue& queue, const HostInput& values);
std::optional<Extremum<Value>> argmin(const Queue& queue, const HostInput& values);
std::optional<Extremum<Value>> argmax(const Queue& queue, const HostInput& values);

/// `out` may be the input's own memory, but may not overlap it otherwise.
void scan_into(const Queue& queue, const HostInput& values, const HostOutput& out,
               const ScanOptions& options = {});

/// Without `bins` the index is read twice. With `rows` the input must fit on the device.
AnyArray bincount(const Queue& queue, const HostInput& index, const BincountOptions& options = {});
AnyArray bincount(const Queue& queue, const HostInput& index, const HostInput& weights,
                  const BincountOptions& options = {});

/// Fields that HistogramOptions has mean the same here.
struct HostHistogramOptions {
  std::optional<HostInput> weights{};
  std::uint64_t columns = 1;
  std::optional<Type> type{};
};

/// Values and edges for each of one to three axes.
AnyArray histogram(const Queue& queue, const std::vector<HostInput>& values, const std::vector<Edges>& edges,
                   const HostHistogramOptions& options = {});

[[nodiscard]] SampleRange sample_range(const Queue& queue, const HostInput& values);

/// As Edges::spanning.
[[nodiscard]] Edges edges_spanning(const Queue& queue, const HostInput& values, std::uint64_t bins);

}  // namespace cltally
