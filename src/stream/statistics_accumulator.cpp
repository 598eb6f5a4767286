// The device gives each chunk's unrounded moments and its extremes. The host keeps the best of those so far.
#include <algorithm>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "ops/bins/moment_bins.hpp"
#include "stream/agreement.hpp"
#include "stream/bin_planes.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr std::array ends = {Reduction::min, Reduction::max};

bool has(const std::vector<Reduction>& wanted, Reduction statistic) {
  return std::ranges::find(wanted, statistic) != wanted.end();
}

std::string job_of(const StatisticsState& state) {
  return std::string("the ") + (state.has_squares ? "variance" : "mean") +
         (state.extremes[0] ? ", min" : "") + (state.extremes[1] ? ", max" : "") + " of " +
         state.terms.name() + shape_in_words(state.shape);
}

Bits counts_of(const StatisticsState& state) {
  Bits counts(state.sums.cells);
  if (state.squares.words) state.squares.words->slice(0, counts.size()).read(counts.data());
  return counts;
}

std::int64_t badness_of(const StatisticsState& state, std::size_t end, std::uint64_t bits) {
  return badness(Value(state.terms, &bits), ends.at(end) == Reduction::min, false);
}

AnyArray extremes_of(const StatisticsState& state, Bits best) {
  const Bits counts = counts_of(state);
  best.resize(counts.size());
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] != 0) continue;
    if (!state.terms.is_float()) {
      throw UsageError("statistic: result " + std::to_string(k) + " has no elements, and " +
                       state.terms.name() + " has no NaN for its extreme");
    }
    best[k] = nan_bits(state.terms);
  }
  return array_of(state.sums.queue, state.terms, best);
}

/// The state of one chunk. `launch(call, fold, outputs)` declares its inputs, calls `outputs()` and delivers
/// the fold to them. `find` gives the chunk's min or max.
template <class Launch, class Find>
StatisticsState part_of(StatisticsState part, const Node& terms, const Launch& launch, const Find& find) {
  const Queue& queue = part.sums.queue;
  part.sums.limbs = limbs_needed(queue, in_memory_order(terms));
  part.squares.limbs = part.has_squares ? part.sums.limbs.of_squares() : LimbSpan{};
  part.size = terms->size;
  {
    Call call(queue, {});
    launch(call,
           Fold{.terms = terms,
                .op = part.has_squares ? Reduction::variance : Reduction::mean,
                .delivery = Delivery::unrounded,
                .limbs = part.sums.limbs},
           [&] {
             part.sums.words = call.new_result(Scalar::i64, part.sums.word_count());
             part.squares.words = call.new_result(Scalar::i64, part.squares.word_count());
             return FoldOutputs{.result = *part.sums.words, .others = {{"squares", *part.squares.words}}};
           });
    for (Planes* planes : {&part.sums, &part.squares}) planes->words = call.finish(planes->words.value());
  }
  for (Planes* planes : {&part.sums, &part.squares}) *planes = completed(*planes);
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (auto& kept = part.extremes.at(end)) kept = bits_in(find(end));
  }
  return part;
}

StatisticsState part_in_segments(const StatisticsState& like, const AnyInput& values,
                                 const Segments& segments) {
  if (segments.count() != like.sums.cells) {
    throw UsageError("segments: the chunk gives " + std::to_string(segments.count()) +
                     " results, but the accumulator has " + std::to_string(like.sums.cells));
  }
  return part_of(
      like, node_of(values),
      [&](Call& call, Fold fold, const auto& outputs) {
        fold.divide(segments);
        declare_inputs(call, fold);
        launch_fold(call, fold, outputs());
      },
      [&](std::size_t end) {
        return reduce_segments(like.sums.queue, values, segments, {.op = ends.at(end)});
      });
}

}  // namespace

StatisticsState::StatisticsState(const Queue& queue, Type term_type, std::vector<std::uint64_t> lengths,
                                 const std::vector<Reduction>& wanted)
    : terms(term_type),
      shape(std::move(lengths)),
      has_squares(has(wanted, Reduction::variance) || has(wanted, Reduction::deviation)),
      sums{queue, element_count(shape, "shape"), true},
      squares{queue, sums.cells, false} {
  require_scalars(terms, "terms");
  if (has(wanted, Reduction::argmin) || has(wanted, Reduction::argmax)) {
    throw UsageError("wanted: only an ExtremeAccumulator keeps a position");
  }
  require_room(queue, sums.cells, 1, Scalar::i64);
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (has(wanted, ends.at(end))) extremes.at(end).emplace();
  }
}

void StatisticsState::add(const Chunk& values) {
  require_chunk_type(chunk_type(values), terms, "values");
  StatisticsState next = *this;
  from_position(size, [&] {
    for_each_chunk(sums.queue, {values}, [&](const DeviceChunk& chunk) {
      const Node whole = in_memory_order(node_of(chunk.inputs[0]));
      next.merge(part_in_segments(*this, Access::make<AnyInput>(whole), Segments::rows(1, whole->size)));
    });
  });
  *this = next;
}

void StatisticsState::add(const AnyInput& values, const Segments& segments) {
  require_chunk_type(values.type(), terms, "values");
  merge(from_position(size, [&] { return part_in_segments(*this, values, segments); }));
}

void StatisticsState::scatter(const Chunk& index, const Chunk& values, const GatherOptions& options) {
  require_chunk_type(chunk_type(values), terms, "values");
  require_indices(chunk_type(index), options.base, "index");
  if (shape.empty()) throw UsageError("index: the accumulator has no axis for bins");
  const std::uint64_t bins = shape[0];
  const std::uint64_t columns = element_count({shape.begin() + 1, shape.end()}, "shape");
  const auto binning_of = [&](const AnyInput& places, const AnyInput& scattered) {
    return make_binning({node_of(places), node_of(scattered), "values", columns, std::nullopt});
  };
  binning_of(stand_in(index), stand_in(values));

  StatisticsState next = *this;
  const auto add_chunk = [&](const DeviceChunk& chunk) {
    const Binning binning = binning_of(chunk.inputs[0], chunk.inputs[1]);
    const auto launch = [&](Call& call, const Fold& fold, const auto& make_outputs) {
      call.reads(binning.index, "index");
      call.reads(binning.values, "values");
      const FoldOutputs outputs = make_outputs();
      check_ids(call);
      const IndexRange range = {bins, static_cast<std::uint32_t>(options.base)};
      scatter_moments(
          call, job_of(binning, range, options.out_of_range, outputs.result.slice(0, sums.cells), false),
          fold, outputs);
    };
    next.merge(part_of(*this, binning.values, launch, [&](std::size_t end) {
      return cltally::scatter(
          sums.queue, chunk.inputs[0], chunk.inputs[1], end == 0 ? ScatterOp::min : ScatterOp::max,
          {.bins = bins, .columns = columns, .base = options.base, .out_of_range = options.out_of_range});
    }));
  };
  // Each chunk costs a pass over the bins.
  from_position(size / columns, [&] { for_each_chunk(sums.queue, {index, values}, add_chunk, 4 * bins); });
  *this = next;
}

void StatisticsState::merge(const StatisticsState& other) {
  require_same_job(job_of(*this), job_of(other));
  StatisticsState next = *this;
  next.sums = completed(merged(sums, other.sums));
  next.squares = completed(merged(squares, other.squares));
  next.size += other.size;
  for (std::size_t end = 0; end < ends.size(); ++end) {
    std::optional<Bits>& best = next.extremes.at(end);
    const std::optional<Bits>& later = other.extremes.at(end);
    if (!best || !later) continue;
    best->resize(sums.cells);
    if (later->empty()) continue;
    const Bits counts = counts_of(*this);
    const Bits later_counts = counts_of(other);
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const bool is_better =
          counts[k] == 0 || badness_of(*this, end, (*later)[k]) < badness_of(*this, end, (*best)[k]);
      if (later_counts[k] != 0 && is_better) (*best)[k] = (*later)[k];
    }
  }
  *this = next;
}

void StatisticsState::reduce(Ranks& ranks) {
  require_same_job(ranks, job_of(*this));
  StatisticsState next = *this;
  next.size = sum_over_all(ranks, size);
  next.sums = reduced(ranks, sums, Over::all_ranks);
  next.squares = reduced(ranks, squares, Over::all_ranks);
  for (std::size_t end = 0; end < ends.size(); ++end) {
    std::optional<Bits>& best = next.extremes.at(end);
    if (!best) continue;
    best->resize(sums.cells);
    Bits counts;
    together(ranks, [&] { counts = counts_of(*this); });
    // First the ranks agree on the best, and then those that have it give its bits.
    std::vector<std::int64_t> least(counts.size(), INT64_MAX);
    std::vector<std::int64_t> bits = least;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] != 0) least[k] = badness_of(*this, end, (*best)[k]);
    }
    in_blocks(std::span(least), [&](auto block) { ranks.least(block); });
    for (std::size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] != 0 && least[k] == badness_of(*this, end, (*best)[k]))
        bits[k] = static_cast<std::int64_t>((*best)[k]);
    }
    in_blocks(std::span(bits), [&](auto block) { ranks.least(block); });
    best->assign(bits.begin(), bits.end());
  }
  *this = next;
}

std::vector<Reduction> StatisticsState::wanted() const {
  std::vector<Reduction> all = {has_squares ? Reduction::variance : Reduction::mean};
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (extremes.at(end)) all.push_back(ends.at(end));
  }
  return all;
}

StatisticsState StatisticsState::rearranged(const Bits& origins) const {
  const auto picked = [&](const Bits& planes) {
    const std::size_t count = sums.cells != 0 ? planes.size() / sums.cells : 0;
    Bits words(count * origins.size());
    for (std::size_t k = 0; k < words.size(); ++k) {
      const std::uint64_t origin = origins[k % origins.size()];
      if (origin < sums.cells) words[k] = planes[k / origins.size() * sums.cells + origin];
    }
    return words;
  };
  StatisticsState next = *this;
  next.shape = {origins.size()};
  for (Planes* planes : {&next.sums, &next.squares}) {
    const Bits words = planes->words ? picked(to_host(*planes)) : Bits{};
    *planes = {planes->queue, origins.size(), planes->is_exact, words.empty() ? LimbSpan{} : planes->limbs};
    if (!words.empty()) *planes = from_host(planes->queue, *planes, words);
  }
  for (std::optional<Bits>& best : next.extremes) {
    if (best) best = picked(*best);
  }
  return next;
}

AnyArray StatisticsState::result(Reduction statistic, const MomentOptions& options) const {
  const Queue& queue = sums.queue;
  if (statistic == Reduction::count) {
    return rounded({queue, squares.cells, false, {}, squares.words},
                   result_type(Scalar::u8, options.type.value_or(Scalar::i64)), true);
  }
  if (statistic == Reduction::sum) {
    const Type type = result_type(terms, options.type);
    return rounded(sums, type, !must_fit(terms, type, options.type));
  }
  Fold fold = {.terms = zero_node(terms), .op = statistic, .ddof = options.ddof};
  const std::optional<Bits>& best = extremes.at(statistic == Reduction::max ? 1 : 0);
  const bool is_extreme = statistic == Reduction::min || statistic == Reduction::max;
  if (is_extreme ? !best : fold.order() == 0 || (fold.order() == 2 && !has_squares)) {
    throw UsageError("statistic: it is not among those that the accumulator keeps, " + job_of(*this));
  }
  const Type type = fold.settle_result(options.type);
  if (is_extreme && best) return extremes_of(*this, *best);
  Call call(queue, {});
  const MomentPlanes planes = {words_to_read(call, sums), words_to_read(call, squares), sums.limbs,
                               sums.cells};
  const AnyArray result = call.new_result(type, sums.cells);
  deliver_planes(call, planes, fold, {result}, false);
  return call.finish(result);
}

}  // namespace detail

StatisticsAccumulator::StatisticsAccumulator(const Queue& queue, Type terms, std::vector<std::uint64_t> shape,
                                             const std::vector<Reduction>& wanted)
    : state_(detail::make_owned<detail::StatisticsState>(queue, terms, std::move(shape), wanted)) {}

void StatisticsAccumulator::add(const Chunk& values) { state_->add(values); }
void StatisticsAccumulator::add(const AnyInput& values, const Segments& segments) {
  state_->add(values, segments);
}
void StatisticsAccumulator::scatter(const Chunk& index, const Chunk& values, const GatherOptions& options) {
  state_->scatter(index, values, options);
}
void StatisticsAccumulator::merge(const StatisticsAccumulator& other) { state_->merge(*other.state_); }
void StatisticsAccumulator::all_reduce(Ranks& ranks) { state_->reduce(ranks); }
std::uint64_t StatisticsAccumulator::size() const noexcept { return state_->size; }
AnyArray StatisticsAccumulator::result(Reduction statistic, const MomentOptions& options) const {
  return state_->result(statistic, options);
}

}  // namespace cltally
