#include "ops/bins/histogram.hpp"

#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "ops/bins/edges.hpp"

namespace cltally {
namespace detail {

std::uint64_t histogram_bins(const std::vector<Edges>& edges) {
  if (edges.empty() || edges.size() > 3)
    throw UsageError("axes: there are " + std::to_string(edges.size()) + ", not one to three");
  std::uint64_t bins = 1;
  for (const Edges& axis : edges) {
    if (bins > UINT64_MAX / axis.bins())
      throw DeviceError("bins: the axes have more than any device's memory holds");
    bins *= axis.bins();
  }
  return bins;
}

Node histogram_index(const Queue& queue, const std::vector<HistogramAxis>& axes) {
  const std::uint64_t n = axes[0].values.size();
  Node index;
  std::uint64_t bins = 1;
  for (const auto& [values, edges] : axes) {
    require_scalars(values.type(), "values");
    if (values.size() != n) {
      throw UsageError("values: one axis has " + std::to_string(n) + " samples, and another " +
                       std::to_string(values.size()));
    }
    bins *= edges.bins();
    const Node inner = EdgesState::bin_node(queue, edges, node_of(values));
    index = !index ? inner
                   : std::make_shared<const InputNode>(InputNode{
                         .file = "bins/operands/grid_bin.cl",
                         .type = bins <= INT32_MAX ? Scalar::u32 : Scalar::u64,
                         .size = n,
                         .parts = {{"outer", index}, {"source", inner}},
                         .arguments = {{"inner_bins", Value(static_cast<std::uint32_t>(edges.bins()))}}});
  }
  return index;
}

namespace {

AnyArray run_histogram(const Queue& queue, const std::vector<HistogramAxis>& axes, const AnyArray* out,
                       const HistogramOptions& options) {
  std::vector<Edges> edges;
  edges.reserve(axes.size());
  for (const HistogramAxis& axis : axes) edges.push_back(axis.edges);
  const std::uint64_t bins = histogram_bins(edges);
  const Node weights = options.weights ? node_of(*options.weights) : nullptr;
  // The edges' tables take long to make, so an impossible size is refused first.
  const Type terms = weights ? weights->type : Type(Scalar::i64);
  if (out == nullptr) require_room(queue, bins, 1, options.type.value_or(total_type(terms)));
  return run_bincount(queue, histogram_index(queue, axes), weights, out,
                      {.bins = bins,
                       .columns = options.columns,
                       .out_of_range = OutOfRange::drop,
                       .add = options.add,
                       .type = options.type,
                       .after = options.after},
                      "values");
}

}  // namespace
}  // namespace detail

void require_room_for_histogram(const Queue& queue, std::uint64_t bins, Type type) {
  detail::require_room(queue, bins, 1, type);
}

AnyArray histogram(const Queue& queue, const std::vector<HistogramAxis>& axes,
                   const HistogramOptions& options) {
  return detail::run_histogram(queue, axes, nullptr, options);
}

AnyArray histogram_into(const Queue& queue, const std::vector<HistogramAxis>& axes, const AnyArray& out,
                        const HistogramOptions& options) {
  return detail::run_histogram(queue, axes, &out, options);
}

}  // namespace cltally
