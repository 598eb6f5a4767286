// Results that are built up chunk by chunk. Each has the bits of one call on all the chunks in order.
//
// add() waits for the device, so the chunk's memory is free again on return. It throws IndexError for a bad
// index or id, with a position that counts from the first chunk, and the accumulator is then unchanged.
// merge() appends what another accumulator has taken, which may be on another device.
// all_reduce() is collective: it gives each rank the merger of all ranks' accumulators, in rank order.
// save() gives bytes that load() turns back into the accumulator, on any device and in every later release.
// load() throws UsageError if they are damaged, or are those of another kind of accumulator.
// An accumulator is for one thread at a time. A copy goes its own way, and is cheap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cltally/extreme.hpp"
#include "cltally/histogram.hpp"
#include "cltally/host_data.hpp"
#include "cltally/moments.hpp"
#include "cltally/ranking.hpp"

namespace cltally {

class Ranks;

namespace detail {
struct BinsState;
struct ExtremeState;
struct GroupState;
struct ScanState;
struct SumState;
struct StatisticsState;
struct TopState;

/// A value of a type that only the library knows.
template <class State>
class Owned {
 public:
  using Pointer = std::unique_ptr<State, void (*)(State*)>;
  Owned(Pointer state, State* (*copy)(const State&)) : state_(std::move(state)), copy_(copy) {}
  Owned(const Owned& other) : state_(other.copy_(*other), other.state_.get_deleter()), copy_(other.copy_) {}
  Owned(Owned&&) noexcept = default;
  Owned& operator=(Owned other) noexcept {
    state_.swap(other.state_);
    return *this;
  }
  ~Owned() = default;

  State& operator*() const noexcept { return *state_; }
  State* operator->() const noexcept { return state_.get(); }

 private:
  Pointer state_;
  State* (*copy_)(const State&);
};
}  // namespace detail

enum class AccumulatorKind : std::uint8_t {
  sum,
  extreme,
  bincount,
  histogram,
  scan,
  statistics,
  top,
  groups
};

/// What a saved accumulator is.
struct SavedAccumulator {
  AccumulatorKind kind;
  /// Those of its values or weights; nothing if it counts.
  std::optional<Type> terms{};
  /// That of its results, unless each call chooses one; for groups, that of the keys.
  std::optional<Type> type{};
  /// That of its results. Bins end in their number of columns, and the top in `k`.
  std::vector<std::uint64_t> shape{};
  std::vector<Edges> edges{};
};

/// Throws UsageError if the bytes are damaged.
[[nodiscard]] SavedAccumulator describe_saved(std::span<const std::byte> saved);

class SumAccumulator {
 public:
  /// `type` is the result's; total_type() of the terms by default.
  SumAccumulator(const Queue& queue, Type terms, std::optional<Type> type = {});

  void add(const Chunk& values);
  void merge(const SumAccumulator& other);
  void all_reduce(Ranks& ranks);
  /// The elements taken so far.
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// More may be added afterwards.
  [[nodiscard]] Value result() const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static SumAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  friend class ScanAccumulator;
  detail::Owned<detail::SumState> state_;
};

/// min and max rank -0 below +0; argmin and argmax take them as equal.
enum class Extreme : std::uint8_t { min, max, argmin, argmax };

class ExtremeAccumulator {
 public:
  ExtremeAccumulator(const Queue& queue, Type values, Extreme sought);

  void add(const Chunk& values);
  void merge(const ExtremeAccumulator& other);
  void all_reduce(Ranks& ranks);
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// The position counts from the first chunk.
  [[nodiscard]] std::optional<Extremum<Value>> result() const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static ExtremeAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::ExtremeState> state_;
};

/// Fields that BincountOptions has mean the same here.
struct BincountAccumulatorOptions {
  /// The weights' type. Without it each index counts 1.
  std::optional<Type> weights{};
  std::uint64_t columns = 1;
  int base = 0;
  OutOfRange out_of_range = OutOfRange::error;
  std::optional<Type> type{};
};

class BincountAccumulator {
 public:
  BincountAccumulator(const Queue& queue, std::uint64_t bins, const BincountAccumulatorOptions& options = {});

  /// Give weights if, and only if, the options named their type.
  void add(const Chunk& index, const std::optional<Chunk>& weights = {});
  void merge(const BincountAccumulator& other);
  void all_reduce(Ranks& ranks);
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// A new array.
  [[nodiscard]] AnyArray result() const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static BincountAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::BinsState> state_;
};

struct HistogramAccumulatorOptions {
  /// The weights' type. Without it each sample counts 1.
  std::optional<Type> weights{};
  std::uint64_t columns = 1;
  std::optional<Type> type{};
};

class HistogramAccumulator {
 public:
  /// Edges for each of one to three axes.
  HistogramAccumulator(const Queue& queue, const std::vector<Edges>& edges,
                       const HistogramAccumulatorOptions& options = {});

  /// Values for each axis.
  void add(const std::vector<Chunk>& values, const std::optional<Chunk>& weights = {});
  void merge(const HistogramAccumulator& other);
  void all_reduce(Ranks& ranks);
  [[nodiscard]] std::uint64_t size() const noexcept;
  [[nodiscard]] AnyArray result() const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static HistogramAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::BinsState> state_;
};

/// Fields that ScanOptions has mean the same here.
struct ScanAccumulatorOptions {
  bool exclusive = false;
  std::optional<Value> initial{};
  std::optional<Type> type{};
};

/// A scan with a carry, which is never rounded.
class ScanAccumulator {
 public:
  ScanAccumulator(const Queue& queue, Type terms, const ScanAccumulatorOptions& options = {});

  /// The chunk's prefixes, in a new array.
  AnyArray add(const AnyInput& values);
  /// The same into `out`, which may be the input itself but may not overlap it otherwise.
  AnyArray add_into(const AnyInput& values, const AnyArray& out);
  void add_into(const HostInput& values, const HostOutput& out);
  /// Carries on as if the terms that `earlier` has summed had been scanned too.
  void merge(const SumAccumulator& earlier);
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// Of the prefixes.
  [[nodiscard]] Type type() const noexcept;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static ScanAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::ScanState> state_;
};

/// Statistics of a whole input, along axes, by segment or by bin. Each chunk adds to every result.
class StatisticsAccumulator {
 public:
  /// `terms` are scalars, and `shape` is that of the results. `wanted` may have any Reduction but the
  /// positions of extremes. The count, the sum and the mean always come too, and a variance brings the
  /// deviation.
  StatisticsAccumulator(const Queue& queue, Type terms, std::vector<std::uint64_t> shape = {},
                        const std::vector<Reduction>& wanted = {Reduction::variance});

  /// For an accumulator with one result.
  void add(const Chunk& values);
  /// There is a segment for each result.
  void add(const AnyInput& values, const Segments& segments);
  /// The first axis of the shape has the bins, and each index has a value for each place along the others.
  void scatter(const Chunk& index, const Chunk& values, const GatherOptions& options = {});
  void merge(const StatisticsAccumulator& other);
  void all_reduce(Ranks& ranks);
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// A new array, as reduce_segments would give. The extremes of no floats are NaN.
  [[nodiscard]] AnyArray result(Reduction statistic, const MomentOptions& options = {}) const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static StatisticsAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::StatisticsState> state_;
};

/// The same for each distinct key, as in group_by().
class GroupAccumulator {
 public:
  GroupAccumulator(const Queue& queue, Type keys, Type terms,
                   const std::vector<Reduction>& wanted = {Reduction::variance});

  void add(const Chunk& keys, const Chunk& values);
  void merge(const GroupAccumulator& other);
  void all_reduce(Ranks& ranks);
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// Those met so far, in ascending order, in a new array.
  [[nodiscard]] AnyArray keys() const;
  [[nodiscard]] AnyArray result(Reduction statistic, const MomentOptions& options = {}) const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static GroupAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::GroupState> state_;
};

/// The `k` greatest scalars, or the `lowest`, along an axis that each chunk makes longer.
class TopAccumulator {
 public:
  /// `shape` is that of the other axes.
  TopAccumulator(const Queue& queue, Type values, std::uint64_t k, std::vector<std::uint64_t> shape = {},
                 bool lowest = false);

  /// For an accumulator with no other axes.
  void add(const Chunk& values);
  /// The chunk's other axes than `axis` are the accumulator's.
  void add(const AnyInput& values, const std::vector<std::uint64_t>& shape, int axis);
  void merge(const TopAccumulator& other);
  void all_reduce(Ranks& ranks);
  /// The length of the axis so far.
  [[nodiscard]] std::uint64_t size() const noexcept;
  /// As top_k(), with `k` along the last axis. The positions count from the first chunk.
  [[nodiscard]] Top result() const;

  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] static TopAccumulator load(const Queue& queue, std::span<const std::byte> saved);

 private:
  detail::Owned<detail::TopState> state_;
};

}  // namespace cltally
