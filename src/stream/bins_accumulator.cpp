// Bincounts, and histograms, whose index is computed from their edges.
#include "core/types.hpp"
#include "ops/bins/edges.hpp"
#include "ops/bins/histogram.hpp"
#include "stream/agreement.hpp"
#include "stream/bin_planes.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

std::string describe_job(std::uint64_t bins, const BincountAccumulatorOptions& options,
                         const std::vector<Edges>& edges, Type type) {
  std::string job = edges.empty() ? "a bincount" : "a histogram";
  if (options.weights) job += " of " + std::to_string(options.columns) + " x " + options.weights->name();
  job += " into " + std::to_string(bins) + " bins of " + type.name();
  if (options.base != 0) job += " from index " + std::to_string(options.base);
  for (const Edges& axis : edges)
    job += ", with edges of fingerprint " + std::to_string(EdgesState::fingerprint_of(axis));
  return job;
}

TotalsState no_bins(const Queue& queue, std::uint64_t bins, const BincountAccumulatorOptions& options,
                    const std::vector<Edges>& edges) {
  const Node index = positions_node(Scalar::u64, 0);
  require_indices(index->type, options.base, "index");
  const Node weights = options.weights ? positions_node(*options.weights, 0) : nullptr;
  const Binning binning = make_binning({index, weights, "weights", options.columns, std::nullopt});
  const Type type = result_type(options.weights.value_or(Scalar::i64), options.type);
  const std::uint64_t cells =
      count_bins(queue, binning, bins, options.base, nullptr, type, {}) * binning.columns;
  const bool is_checked = options.weights && must_fit(*options.weights, type, options.type);
  return {describe_job(bins, options, edges, type) + (is_checked ? ", which must fit" : ""),
          type,
          {queue, cells, type.is_float() || is_checked}};
}

/// `inputs` are the keys and then any weights. Throws UsageError if they do not go together.
Binning binning_of(const BinsState& state, const std::vector<AnyInput>& inputs) {
  const Node weights = state.options.weights ? node_of(inputs.back()) : nullptr;
  if (state.edges.empty()) {
    require_indices(inputs[0].type(), state.options.base, "index");
    return make_binning({node_of(inputs[0]), weights, "weights", state.options.columns, std::nullopt});
  }
  std::vector<HistogramAxis> axes;
  for (const Edges& edges : state.edges) axes.push_back({inputs[axes.size()], edges});
  const Node index = histogram_index(state.totals.planes.queue, axes);
  return make_binning({index, weights, "weights", state.options.columns, std::nullopt, "values"});
}

}  // namespace

BincountAccumulatorOptions options_to_accumulate(const Chunk& index, const std::optional<Chunk>& weights,
                                                 const BincountOptions& options) {
  require_indices(chunk_type(index), options.base, "index");
  if (options.rows) throw UsageError("rows: they cannot be chosen from an input that is in several parts");
  if (!options.shape.empty()) throw UsageError("shape: an input that is in several parts can have none");
  if (options.add) throw UsageError("add: there is no output to add to; use a BincountAccumulator");
  return {weights ? std::optional(chunk_type(*weights)) : std::nullopt, options.columns, options.base,
          options.out_of_range, options.type};
}

BinsState::BinsState(const Queue& queue, std::uint64_t count, const BincountAccumulatorOptions& given,
                     std::vector<Edges> axes)
    : bins(count), options(given), edges(std::move(axes)), totals(no_bins(queue, bins, options, edges)) {}

BinsState::BinsState(const Queue& queue, const std::vector<Edges>& axes,
                     const HistogramAccumulatorOptions& given)
    : BinsState(queue, histogram_bins(axes),
                {.weights = given.weights,
                 .columns = given.columns,
                 .out_of_range = OutOfRange::drop,
                 .type = given.type},
                axes) {}

void BinsState::add(std::vector<Chunk> keys, const std::optional<Chunk>& weights) {
  if (!edges.empty() && keys.size() != edges.size()) {
    throw UsageError("values: there are " + std::to_string(keys.size()) + " axes, but edges for " +
                     std::to_string(edges.size()));
  }
  if (weights && options.weights) {
    require_chunk_type(chunk_type(*weights), *options.weights, "weights");
    keys.push_back(*weights);
  } else if (weights || options.weights) {
    throw UsageError(weights ? "weights: the accumulator was made to count, without a type for them"
                             : "weights: the accumulator was made to take some");
  }
  std::vector<AnyInput> stand_ins;
  stand_ins.reserve(keys.size());
  for (const Chunk& chunk : keys) stand_ins.push_back(stand_in(chunk));
  binning_of(*this, stand_ins);

  BinPlanes growing(totals.planes, totals.type.scalar(), {bins, static_cast<std::uint32_t>(options.base)},
                    options.out_of_range);
  // Each chunk costs a pass over the bins.
  const std::uint64_t worthwhile_rows = 4 * bins;
  from_position(totals.size, [&] {
    for_each_chunk(
        totals.planes.queue, keys,
        [&](const DeviceChunk& chunk) { growing.add(binning_of(*this, chunk.inputs)); }, worthwhile_rows);
  });
  totals.planes = growing.planes();
  totals.size += chunk_size(keys[0]);
}

}  // namespace detail

BincountAccumulator::BincountAccumulator(const Queue& queue, std::uint64_t bins,
                                         const BincountAccumulatorOptions& options)
    : state_(detail::make_owned<detail::BinsState>(queue, bins, options)) {}

void BincountAccumulator::add(const Chunk& index, const std::optional<Chunk>& weights) {
  state_->add({index}, weights);
}
void BincountAccumulator::merge(const BincountAccumulator& other) {
  state_->totals.merge(other.state_->totals);
}
void BincountAccumulator::all_reduce(Ranks& ranks) { state_->totals.reduce(ranks, detail::Over::all_ranks); }
std::uint64_t BincountAccumulator::size() const noexcept { return state_->totals.size; }
AnyArray BincountAccumulator::result() const { return state_->result(); }

HistogramAccumulator::HistogramAccumulator(const Queue& queue, const std::vector<Edges>& edges,
                                           const HistogramAccumulatorOptions& options)
    : state_(detail::make_owned<detail::BinsState>(queue, edges, options)) {}

void HistogramAccumulator::add(const std::vector<Chunk>& values, const std::optional<Chunk>& weights) {
  state_->add(values, weights);
}
void HistogramAccumulator::merge(const HistogramAccumulator& other) {
  state_->totals.merge(other.state_->totals);
}
void HistogramAccumulator::all_reduce(Ranks& ranks) { state_->totals.reduce(ranks, detail::Over::all_ranks); }
std::uint64_t HistogramAccumulator::size() const noexcept { return state_->totals.size; }
AnyArray HistogramAccumulator::result() const { return state_->result(); }

}  // namespace cltally
