#include "ops/binning.hpp"
#include "ops/edges.hpp"

namespace cltally {
namespace detail {
namespace {

AnyArray run_histogram(const Queue& queue, const std::vector<HistogramAxis>& axes, const AnyArray* out,
                       const HistogramOptions& options) {
  if (axes.empty() || axes.size() > 3)
    throw UsageError("axes: there are " + std::to_string(axes.size()) + ", not one to three");
  const std::uint64_t n = axes[0].values.size();
  Node index;
  std::uint64_t bins = 1;
  for (const auto& [values, edges] : axes) {
    if (values.type().lanes() != 1)
      throw UsageError("values: it must hold scalars, not " + values.type().name());
    if (values.size() != n) {
      throw UsageError("values: one axis has " + std::to_string(n) + " samples, and another " +
                       std::to_string(values.size()));
    }
    if (bins > UINT64_MAX / edges.bins())
      throw DeviceError("bins: the axes have more than any device's memory holds");
    bins *= edges.bins();
    const Node inner = EdgesState::bin_node(queue, edges, node_of(values));
    index = !index ? inner
                   : std::make_shared<const InputNode>(InputNode{
                         .file = "operands/grid_bin.cl",
                         .type = bins <= INT32_MAX ? Scalar::u32 : Scalar::u64,
                         .size = n,
                         .parts = {{"outer", index}, {"source", inner}},
                         .arguments = {{"inner_bins", Value(static_cast<std::uint32_t>(edges.bins()))}}});
  }
  return run_bincount(queue, index, options.weights ? node_of(*options.weights) : nullptr, out,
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

AnyArray histogram(const Queue& queue, const std::vector<HistogramAxis>& axes,
                   const HistogramOptions& options) {
  return detail::run_histogram(queue, axes, nullptr, options);
}

AnyArray histogram_into(const Queue& queue, const std::vector<HistogramAxis>& axes, const AnyArray& out,
                        const HistogramOptions& options) {
  return detail::run_histogram(queue, axes, &out, options);
}

}  // namespace cltally
