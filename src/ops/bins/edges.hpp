// A histogram's edges. edges.cpp places them, and edge_table.cpp makes the table that the device searches.
#pragma once

#include <map>
#include <mutex>

#include "cltally/histogram.hpp"
#include "core/input_node.hpp"

namespace cltally::detail {

struct EdgesState {
  /// The input that yields each sample's bin, and all ones for a sample beyond the edges.
  static Node bin_node(const Queue& queue, const Edges& edges, const Node& samples);
  /// Equal for edges with equal values, whatever their types.
  static std::uint64_t fingerprint_of(const Edges& edges);

  [[nodiscard]] Value at(std::uint64_t edge) const;

  Type type = Scalar::f64;
  std::vector<double> values;
  /// The edges themselves if they are integers, extended to 64 bits.
  std::vector<std::uint64_t> integers;
  /// Whether an integer is rounded to a double before it is compared with a float edge, as in NumPy.
  bool rounds_samples = false;
  /// What stands for the first and the last edge in comparisons. NumPy does not round an integer range.
  std::optional<SampleRange> limits;
  std::mutex mutex;
  std::map<std::pair<const void*, Scalar>, AnyArray> tables;
  /// See src/ops/bins/operands/edge_bin.cl. It is found with the first table.
  double reach = 0;
};

/// From the extremes of some values. Throws UsageError unless they are finite.
SampleRange finite_range(const std::optional<Value>& least, const std::optional<Value>& greatest);

/// Even edges in doubles that leave no number of the range out.
Edges edges_around(std::uint64_t bins, const SampleRange& range);

}  // namespace cltally::detail
