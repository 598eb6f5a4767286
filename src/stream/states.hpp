// What stands behind the accumulators. Each changes only once a call can no longer fail.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cltally/accumulators.hpp"
#include "cltally/bincount.hpp"
#include "stream/host_scalars.hpp"
#include "stream/planes.hpp"

namespace cltally::detail {

template <class State, class... Arguments>
Owned<State> make_owned(Arguments&&... arguments) {
  return {{new State(std::forward<Arguments>(arguments)...), [](State* state) { delete state; }},
          [](const State& state) { return new State(state); }};
}

/// Unrounded totals, and how many elements went into them.
struct TotalsState {
  void merge(const TotalsState& other);
  void reduce(Ranks& ranks, Over over);

  /// See require_same_job.
  std::string job;
  /// The result's.
  Type type;
  Planes planes;
  std::uint64_t size = 0;
};

struct SumState {
  /// `implied` is the type of the caller's output.
  SumState(const Queue& queue, Type term_type, const std::optional<Type>& named,
           const std::optional<Type>& implied = {});

  void add(const Chunk& values);
  [[nodiscard]] Value result() const;

  Type terms;
  TotalsState totals;
  bool wraps;
};

struct ScanState {
  ScanState(const Queue& queue, Type terms, const ScanAccumulatorOptions& options,
            const std::optional<Type>& implied = {});

  /// `out` may be null.
  AnyArray add(const AnyInput& values, const AnyArray* out);
  void add(const HostInput& values, const HostOutput& out);

  SumState carry;
  Value initial;
  bool exclusive;
};

struct ExtremeState {
  ExtremeState(Queue on, Type values, Extreme extreme);

  void add(const Chunk& values);
  void merge(const ExtremeState& other);
  void reduce(Ranks& ranks);

  Queue queue;
  Type type;
  Extreme sought;
  std::optional<Extremum<Value>> best;
  std::uint64_t size = 0;
};

inline std::optional<Value> value_of(const std::optional<Extremum<Value>>& found) {
  return found ? std::optional(found->value) : std::nullopt;
}

/// Throws UsageError for an index, or an option, that an accumulator cannot take.
BincountAccumulatorOptions options_to_accumulate(const Chunk& index, const std::optional<Chunk>& weights,
                                                 const BincountOptions& options);

/// Of a bincount or, if there are edges, of a histogram.
struct BinsState {
  BinsState(const Queue& queue, std::uint64_t count, const BincountAccumulatorOptions& given,
            std::vector<Edges> axes = {});
  BinsState(const Queue& queue, const std::vector<Edges>& axes, const HistogramAccumulatorOptions& given);

  /// `keys` is the index, or the values of each axis.
  void add(std::vector<Chunk> keys, const std::optional<Chunk>& weights);
  [[nodiscard]] AnyArray result() const { return rounded(totals.planes, totals.type); }

  std::uint64_t bins;
  BincountAccumulatorOptions options;
  std::vector<Edges> edges;
  TotalsState totals;
};

struct StatisticsState {
  StatisticsState(const Queue& queue, Type term_type, std::vector<std::uint64_t> lengths,
                  const std::vector<Reduction>& wanted);

  void add(const Chunk& values);
  void add(const AnyInput& values, const Segments& segments);
  void scatter(const Chunk& index, const Chunk& values, const GatherOptions& options);
  void merge(const StatisticsState& other);
  void reduce(Ranks& ranks);
  [[nodiscard]] std::vector<Reduction> wanted() const;
  /// With one axis, whose cell k is this one's cell `origins[k]`, or empty if there is no such cell.
  [[nodiscard]] StatisticsState rearranged(const Bits& origins) const;
  [[nodiscard]] AnyArray result(Reduction statistic, const MomentOptions& options) const;

  Type terms;
  std::vector<std::uint64_t> shape;
  bool has_squares;
  /// For the least and the greatest term of each cell, if they are wanted: their bits, or none before the
  /// first chunk. Those of a cell with no terms mean nothing.
  std::array<std::optional<Bits>, 2> extremes;
  Planes sums;
  /// Plane 0 has the counts.
  Planes squares;
  std::uint64_t size = 0;
};

struct GroupState {
  Type key_type;
  /// In ascending order, with a cell of the statistics for each.
  Bits keys;
  StatisticsState statistics;
};

struct TopState {
  Queue queue;
  Type type;
  std::uint64_t k;
  std::vector<std::uint64_t> shape;
  bool lowest;
  /// `k` for each index of the shape, or none before the first chunk. Those that are absent come last.
  Bits values{};
  Bits positions{};
  std::uint64_t size = 0;
};

}  // namespace cltally::detail
