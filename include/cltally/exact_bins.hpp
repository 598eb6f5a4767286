// The host's side of cltally_add_float and cltally_add_double in <cltally.cl>.
#pragma once

#include <cstdint>
#include <optional>

#include "cltally/input.hpp"
#include "cltally/total.hpp"

namespace cltally {

struct RoundOptions {
  /// A float type; by default that of the terms, or of `out`.
  std::optional<Type> type{};
  /// For the bins that kernels named and that do not exist.
  OutOfRange out_of_range = OutOfRange::error;
  /// Adds to what `out` holds, with one rounding. After an error `out` is unchanged.
  bool add = false;
  WaitList after{};
};

/// Exact sums that your kernels add to. Copies share them. Kernels on the same queue need no events, even
/// if it is out of order.
class ExactBins {
 public:
  /// All zero. `terms` is float, at 92 bytes a bin, or double, at 548. Bins for doubles take floats too.
  ExactBins(const Queue& queue, std::uint64_t bins, Type terms = Scalar::f32);

  /// For the kernel's `global cltally_bins*` parameter.
  [[nodiscard]] cl_mem native() const noexcept { return store_.native(); }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] Type type() const noexcept { return store_.type(); }

  /// Kernels on other queues must wait for the event.
  Event clear(const WaitList& after = {}) const;

  /// What the kernels enqueued so far have added, each bin rounded once, in a new array. The sums remain.
  /// Reading it throws IndexError if a kernel named a bin that does not exist.
  [[nodiscard]] AnyArray round(const RoundOptions& options = {}) const;
  /// The same into `out`. Returns `out` with this call's event.
  AnyArray round_into(const AnyArray& out, const RoundOptions& options = {}) const;

  template <Number T>
  [[nodiscard]] Array<T> round(RoundOptions options = {}) const {
    detail::settle_type(options.type, type_of<T>());
    return Array<T>(round(options));
  }

 private:
  Queue queue_;
  std::uint64_t size_;
  AnyArray store_;
};

}  // namespace cltally
