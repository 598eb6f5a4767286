#include "cltally/from_host.hpp"

#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "ops/bins/edges.hpp"
#include "ops/fold/fold.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

std::optional<Extremum<Value>> find(const Queue& queue, const HostInput& values, Extreme sought) {
  ExtremeState state(queue, values.type(), sought);
  const FinishOnError guard(queue);
  state.add(suits_one_call(queue, {values}) ? Chunk(whole(queue, values)) : Chunk(values));
  return state.best;
}

Value moment_of(const Queue& queue, const HostInput& values, Reduction statistic,
                const MomentOptions& options) {
  wait_for(options.after);
  const FinishOnError guard(queue);
  if (suits_one_call(queue, {values})) {
    const Fold fold = {.terms = node_of(whole(queue, values)), .op = statistic, .ddof = options.ddof};
    return read_value(run_fold(queue, fold, nullptr, options.type, {}));
  }
  moment_result_type(values.type(), options.type, statistic == Reduction::mean);
  StatisticsState state(queue, values.type(), {}, {statistic});
  state.add(values);
  return read_value(state.result(statistic, options));
}

/// A CPU's kernels write straight into the caller's memory.
void scan_in_host_memory(const Queue& queue, const HostInput& values, const HostOutput& out,
                         const ScanOptions& options) {
  void* data = HostAccess::data(out);
  const std::uint64_t bytes = bytes_of(out.type(), out.size());
  const Buffer memory = Memory::over_host(*Access::state(queue)->context, bytes, data, true);
  const auto view = [&](Type type) { return Access::make<AnyArray>(queue, memory, type, out.size()); };
  const AnyArray terms = HostAccess::data(values) == data ? view(values.type()) : whole(queue, values);
  // OpenCL's way to bring the memory up to date. A driver that worked in place copies nothing.
  scan_into(queue, terms, view(out.type()), options).read(data);
}

AnyArray bincount_of(const Queue& queue, const std::vector<HostInput>& inputs,
                     const BincountOptions& options) {
  wait_for(options.after);
  const HostInput& index = inputs[0];
  const std::optional<HostInput> weights = inputs.size() > 1 ? std::optional(inputs[1]) : std::nullopt;
  if (options.rows || !options.shape.empty() || suits_one_call(queue, inputs)) {
    const FinishOnError guard(queue);
    const Node terms = weights ? node_of(whole(queue, *weights)) : nullptr;
    return awaited(run_bincount(queue, node_of(whole(queue, index)), terms, nullptr, options));
  }
  const BincountAccumulatorOptions own = options_to_accumulate(index, weights, options);
  const std::uint64_t bins = options.bins ? *options.bins : bins_to_hold(max(queue, index), options.base);
  BinsState state(queue, bins, own);
  state.add({index}, weights);
  return awaited(state.result());
}

}  // namespace
}  // namespace detail

Value sum(const Queue& queue, const HostInput& values, const SumOptions& options) {
  detail::wait_for(options.after);
  if (detail::suits_one_call(queue, {values})) {
    const detail::FinishOnError guard(queue);
    return sum(queue, detail::whole(queue, values), options).get();
  }
  detail::SumState state(queue, values.type(), options.type);
  state.add(values);
  return state.result();
}

Value mean(const Queue& queue, const HostInput& values, const MomentOptions& options) {
  return detail::moment_of(queue, values, Reduction::mean, options);
}

Value variance(const Queue& queue, const HostInput& values, const MomentOptions& options) {
  return detail::moment_of(queue, values, Reduction::variance, options);
}

Value deviation(const Queue& queue, const HostInput& values, const MomentOptions& options) {
  return detail::moment_of(queue, values, Reduction::deviation, options);
}

std::optional<Value> min(const Queue& queue, const HostInput& values) {
  return detail::value_of(detail::find(queue, values, Extreme::min));
}

std::optional<Value> max(const Queue& queue, const HostInput& values) {
  return detail::value_of(detail::find(queue, values, Extreme::max));
}

std::optional<Extremum<Value>> argmin(const Queue& queue, const HostInput& values) {
  return detail::find(queue, values, Extreme::argmin);
}

std::optional<Extremum<Value>> argmax(const Queue& queue, const HostInput& values) {
  return detail::find(queue, values, Extreme::argmax);
}

void scan_into(const Queue& queue, const HostInput& values, const HostOutput& out,
               const ScanOptions& options) {
  using namespace detail;
  std::optional<Type> type = options.type;
  settle_type(type, out.type());
  require_same_size("out", out.size(), "values", values.size());
  require_apart_or_same(values, out);
  wait_for(options.after);

  const std::uint64_t out_bytes = bytes_of(out.type(), out.size());
  const bool writes_in_place = out_bytes != 0 &&
                               is_usable_in_place(queue, out.type(), HostAccess::data(out)) &&
                               out_bytes <= Access::state(queue)->context->facts().max_allocation;
  if (suits_one_call(queue, {values}) && (writes_in_place || out_bytes <= stream_bytes(queue))) {
    const FinishOnError guard(queue);
    if (writes_in_place) return scan_in_host_memory(queue, values, out, options);
    Fold fold = {.terms = node_of(whole(queue, values)),
                 .precision = options.precision,
                 .implied = type,
                 .is_scan = true,
                 .exclusive = options.exclusive,
                 .initial = options.initial};
    return write_whole(run_fold(queue, std::move(fold), nullptr, options.type, {}), out);
  }
  ScanState(queue, values.type(), {options.exclusive, options.initial, options.type}, type).add(values, out);
}

AnyArray bincount(const Queue& queue, const HostInput& index, const BincountOptions& options) {
  return detail::bincount_of(queue, {index}, options);
}

AnyArray bincount(const Queue& queue, const HostInput& index, const HostInput& weights,
                  const BincountOptions& options) {
  return detail::bincount_of(queue, {index, weights}, options);
}

AnyArray histogram(const Queue& queue, const std::vector<HostInput>& values, const std::vector<Edges>& edges,
                   const HostHistogramOptions& options) {
  using namespace detail;
  std::vector<HostInput> inputs = values;
  if (options.weights) inputs.push_back(*options.weights);
  if (values.size() == edges.size() && suits_one_call(queue, inputs)) {
    const FinishOnError guard(queue);
    std::vector<HistogramAxis> axes;
    axes.reserve(edges.size());
    for (const Edges& axis : edges) axes.push_back({whole(queue, values[axes.size()]), axis});
    HistogramOptions own = {.columns = options.columns, .type = options.type};
    if (options.weights) own.weights = whole(queue, *options.weights);
    return awaited(histogram(queue, axes, own));
  }
  const auto weight_type = options.weights ? std::optional(options.weights->type()) : std::nullopt;
  BinsState state(queue, edges, {weight_type, options.columns, options.type});
  state.add({values.begin(), values.end()}, options.weights);
  return awaited(state.result());
}

SampleRange sample_range(const Queue& queue, const HostInput& values) {
  using namespace detail;
  ExtremeState least(queue, values.type(), Extreme::min);
  ExtremeState greatest(queue, values.type(), Extreme::max);
  for_each_chunk(queue, {values}, [&](const DeviceChunk& chunk) {
    least.add(chunk.inputs[0]);
    greatest.add(chunk.inputs[0]);
  });
  return finite_range(value_of(least.best), value_of(greatest.best));
}

Edges edges_spanning(const Queue& queue, const HostInput& values, std::uint64_t bins) {
  return detail::edges_around(bins, sample_range(queue, values));
}

}  // namespace cltally
