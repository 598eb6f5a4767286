#include "cltally/ranks.hpp"

#include <algorithm>

#include "ops/bins/binning.hpp"
#include "ops/fold/fold.hpp"
#include "stream/agreement.hpp"
#include "stream/host_data.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

/// together(), for work that returns something.
template <class Work>
auto on_each(Ranks& ranks, const Work& work) {
  std::optional<decltype(work())> result;
  together(ranks, [&] { result.emplace(work()); });
  return std::move(result).value();
}

/// The same for work on this rank's part of an input, once the events have happened.
template <class Work>
auto on_each_part(Ranks& ranks, const Chunk& part, const WaitList& after, const Work& work) {
  const std::uint64_t first = sum_over_lower(ranks, chunk_size(part));
  return on_each(ranks, [&] {
    wait_for(after);
    return from_position(first, work);
  });
}

std::optional<Extremum<Value>> find(Ranks& ranks, const Queue& queue, const Chunk& values, Extreme sought,
                                    const WaitList& after = {}) {
  ExtremeState state = on_each_part(ranks, values, after, [&] {
    ExtremeState own(queue, chunk_type(values), sought);
    own.add(values);
    return own;
  });
  state.reduce(ranks);
  return state.best;
}

Value moment_of(Ranks& ranks, const Queue& queue, const Chunk& values, Reduction statistic,
                const MomentOptions& options) {
  StatisticsState state = on_each_part(ranks, values, options.after, [&] {
    StatisticsState own(queue, chunk_type(values), {}, {statistic});
    own.add(values);
    return own;
  });
  state.reduce(ranks);
  return on_each(ranks, [&] { return read_value(state.result(statistic, options)); });
}

AnyArray bincount_of(Ranks& ranks, const Queue& queue, const Chunk& index,
                     const std::optional<Chunk>& weights, const BincountOptions& options) {
  const auto own = on_each(ranks, [&] { return options_to_accumulate(index, weights, options); });
  require_same_job(ranks, options.bins ? "a bincount with bins" : "a bincount without bins");
  const std::uint64_t bins =
      options.bins
          ? *options.bins
          : bins_to_hold(value_of(find(ranks, queue, index, Extreme::max, options.after)), options.base);
  BinsState state = on_each_part(ranks, index, options.after, [&] {
    BinsState part(queue, bins, own);
    part.add({index}, weights);
    return part;
  });
  state.totals.reduce(ranks, Over::all_ranks);
  return on_each(ranks, [&] { return awaited(state.result()); });
}

/// A scan whose carry is the sum of the lower ranks' parts.
ScanState scan_from_lower_ranks(Ranks& ranks, const Queue& queue, const Chunk& values,
                                const ScanOptions& options, const std::optional<Type>& implied = {}) {
  ScanState state = on_each_part(ranks, values, options.after, [&] {
    ScanState own(queue, chunk_type(values), {options.exclusive, options.initial, options.type}, implied);
    own.carry.add(values);
    return own;
  });
  const std::string_view initial(static_cast<const char*>(state.initial.data()), state.initial.type().size());
  require_same_job(ranks, std::string(state.exclusive ? "an exclusive" : "an inclusive") +
                              " scan, with an initial value of fingerprint " +
                              std::to_string(fingerprint(initial)));
  state.carry.totals.reduce(ranks, Over::lower_ranks);
  return state;
}

}  // namespace
}  // namespace detail

Value sum(Ranks& ranks, const Queue& queue, const Chunk& values, const SumOptions& options) {
  using namespace detail;
  SumState state = on_each_part(ranks, values, options.after, [&] {
    SumState own(queue, chunk_type(values), options.type);
    own.add(values);
    return own;
  });
  state.totals.reduce(ranks, Over::all_ranks);
  return on_each(ranks, [&] { return state.result(); });
}

Value mean(Ranks& ranks, const Queue& queue, const Chunk& values, const MomentOptions& options) {
  return detail::moment_of(ranks, queue, values, Reduction::mean, options);
}

Value variance(Ranks& ranks, const Queue& queue, const Chunk& values, const MomentOptions& options) {
  return detail::moment_of(ranks, queue, values, Reduction::variance, options);
}

Value deviation(Ranks& ranks, const Queue& queue, const Chunk& values, const MomentOptions& options) {
  return detail::moment_of(ranks, queue, values, Reduction::deviation, options);
}

std::optional<Value> min(Ranks& ranks, const Queue& queue, const Chunk& values) {
  return detail::value_of(detail::find(ranks, queue, values, Extreme::min));
}

std::optional<Value> max(Ranks& ranks, const Queue& queue, const Chunk& values) {
  return detail::value_of(detail::find(ranks, queue, values, Extreme::max));
}

std::optional<Extremum<Value>> argmin(Ranks& ranks, const Queue& queue, const Chunk& values) {
  return detail::find(ranks, queue, values, Extreme::argmin);
}

std::optional<Extremum<Value>> argmax(Ranks& ranks, const Queue& queue, const Chunk& values) {
  return detail::find(ranks, queue, values, Extreme::argmax);
}

AnyArray bincount(Ranks& ranks, const Queue& queue, const Chunk& index, const BincountOptions& options) {
  return detail::bincount_of(ranks, queue, index, std::nullopt, options);
}

AnyArray bincount(Ranks& ranks, const Queue& queue, const Chunk& index, const Chunk& weights,
                  const BincountOptions& options) {
  return detail::bincount_of(ranks, queue, index, weights, options);
}

AnyArray scan(Ranks& ranks, const Queue& queue, const AnyInput& values, const ScanOptions& options) {
  detail::ScanState state = detail::scan_from_lower_ranks(ranks, queue, values, options);
  return detail::on_each(ranks, [&] { return state.add(values, nullptr); });
}

void scan_into(Ranks& ranks, const Queue& queue, const HostInput& values, const HostOutput& out,
               const ScanOptions& options) {
  detail::ScanState state = detail::scan_from_lower_ranks(ranks, queue, values, options, out.type());
  together(ranks, [&] { state.add(values, out); });
}

}  // namespace cltally
