// A histogram's edges, as a table that the device can compare samples with exactly.
#pragma once

#include <map>
#include <mutex>

#include "cltally/histogram.hpp"
#include "codegen/input_node.hpp"

namespace cltally::detail {

struct EdgesState {
  /// The input that yields each sample's bin, and all ones for a sample beyond the edges.
  static Node bin_node(const Queue& queue, const Edges& edges, const Node& samples);

  std::vector<double> values;
  std::mutex mutex;
  std::map<std::pair<cl_context, Scalar>, AnyArray> tables;
};

}  // namespace cltally::detail
