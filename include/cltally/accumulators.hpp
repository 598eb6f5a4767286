// Results that are built up chunk by chunk. Each has the bits of one call on all the chunks in order.
//
// add() waits for the device, so the chunk's memory is free again on return. It throws IndexError for a bad
// index or id, with a position that counts from the first chunk, and the accumulator is then unchanged.
// merge() appends what another accumulator has taken, which may be on another device.
// all_reduce() is collective: it gives each rank the merger of all ranks' accumulators, in rank order.
// An accumulator can be moved but not copied, and is for one thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cltally/extreme.hpp"
#include "cltally/histogram.hpp"
#include "cltally/host_data.hpp"

namespace cltally {

class Ranks;

namespace detail {
struct BinsState;
struct ExtremeState;
struct ScanState;
struct SumState;
template <class State>
using Owned = std::unique_ptr<State, void (*)(State*)>;
}  // namespace detail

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

 private:
  detail::Owned<detail::ScanState> state_;
};

}  // namespace cltally
