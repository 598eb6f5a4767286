// The part of histogram that accumulators share.
#pragma once

#include "cltally/histogram.hpp"
#include "core/input_node.hpp"

namespace cltally::detail {

/// The bins of all axes together. Throws unless there are one to three axes.
std::uint64_t histogram_bins(const std::vector<Edges>& edges);

/// Each sample's bin, which is out of range for one that is left out. Throws UsageError for unfit axes.
Node histogram_index(const Queue& queue, const std::vector<HistogramAxis>& axes);

}  // namespace cltally::detail
