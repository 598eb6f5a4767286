// Counts or sums of weights by the value of one to three coordinates.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cltally/input.hpp"

namespace cltally {

namespace detail {
struct EdgesState;
}

/// The outer edges of even bins.
struct SampleRange {
  Value low;
  Value high;
};

/// The least and the greatest value, or 0 and 1 if there is none. Waits for the device. Throws UsageError for
/// a NaN or an infinity.
[[nodiscard]] SampleRange sample_range(const Queue& queue, const AnyInput& values,
                                       const WaitList& after = {});

/// Bin b takes `at(b) <= x < at(b + 1)`, and the last bin its upper edge too. Keep an Edges between calls: it
/// holds its table on the device.
class Edges {
 public:
  // These edges are doubles, and samples of every type are compared with them exactly.

  /// Throws UsageError unless there are two or more, none is NaN and none is below the one before.
  explicit Edges(std::vector<double> values);
  /// As NumPy's linspace. The ends must be finite; equal ones are moved apart by a half each.
  [[nodiscard]] static Edges even(std::uint64_t bins, double low, double high);
  /// Even edges from the least value to the greatest, or from 0 to 1 if there is none. Waits for the device.
  [[nodiscard]] static Edges spanning(const Queue& queue, const AnyInput& values, std::uint64_t bins,
                                      const WaitList& after = {});

  // These are NumPy's. Integers are compared with integers as they are, and with floats as doubles.

  /// Edges of any scalar type, in host memory. They are checked as the constructor's are.
  [[nodiscard]] static Edges of(Type type, const void* values, std::uint64_t size);
  /// Those of `numpy.histogramdd`: computed in the ends' type if they share a float type, or else in doubles.
  [[nodiscard]] static Edges linspace(std::uint64_t bins, const SampleRange& range);
  /// Those of `numpy.histogram`: the same, rounded to the samples' type if that is a float type. Throws
  /// UsageError if two of them are then equal.
  [[nodiscard]] static Edges for_samples(Type samples, std::uint64_t bins, const SampleRange& range);

  [[nodiscard]] Type type() const noexcept;
  [[nodiscard]] Value at(std::uint64_t edge) const;
  /// As doubles, which rounds integers beyond 2^53.
  [[nodiscard]] const std::vector<double>& values() const noexcept;
  [[nodiscard]] std::uint64_t bins() const noexcept { return values().size() - 1; }

 private:
  friend struct detail::EdgesState;
  std::shared_ptr<detail::EdgesState> state_;
};

/// Throws DeviceError if the device cannot hold so many bins. Edges take long to make for very many, so a
/// caller who has not chosen the number may ask this first.
void require_room_for_histogram(const Queue& queue, std::uint64_t bins, Type type = Scalar::i64);

struct HistogramAxis {
  AnyInput values;
  Edges edges;
};

/// Fields that BincountOptions has mean the same here.
struct HistogramOptions {
  /// Without weights each sample counts 1.
  std::optional<AnyInput> weights{};
  std::uint64_t columns = 1;
  bool add = false;
  std::optional<Type> type{};
  WaitList after{};
};

/// The last axis varies fastest in the result. A sample with a NaN, or beyond the edges, is left out.
AnyArray histogram(const Queue& queue, const std::vector<HistogramAxis>& axes,
                   const HistogramOptions& options = {});

/// The same into `out`, which may not overlap an input. Returns `out` with this call's event.
AnyArray histogram_into(const Queue& queue, const std::vector<HistogramAxis>& axes, const AnyArray& out,
                        const HistogramOptions& options = {});

inline AnyArray histogram(const Queue& queue, const AnyInput& values, const Edges& edges,
                          const HistogramOptions& options = {}) {
  return histogram(queue, {HistogramAxis{values, edges}}, options);
}

}  // namespace cltally
