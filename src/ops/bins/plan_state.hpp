// What stands behind a Plan: a list of indices, or a CSR matrix.
#pragma once

#include <mutex>

#include "cltally/plan.hpp"
#include "ops/bins/binning.hpp"

namespace cltally::detail {

class PlanState {
 public:
  PlanState(const PlanState&) = delete;
  PlanState& operator=(const PlanState&) = delete;
  virtual ~PlanState() = default;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t bins() const { return bins_; }

  /// `out` may be null.
  AnyArray apply(const AnyInput& weights, const AnyArray* out, ApplyOptions options);

 protected:
  PlanState(Queue queue, std::uint64_t size) : queue_(std::move(queue)), size_(size) {}

  /// Keeps checked copies of `numbers`, counted from 0, and of any coefficients, and waits for them. Where a
  /// number is dropped, or a coefficient is absent, the copy has all ones.
  void copy_entries(const Node& numbers, const char* name, IndexRange range, FaultKind kind,
                    const std::optional<AnyInput>& coefficients, const WaitList& after);

  /// The weights of each entry, in rows.
  [[nodiscard]] virtual Node entry_weights(const Node& weights, std::uint64_t columns) const = 0;
  /// Launches the job, whose index is the copy, and finishes the call. One thread runs it at a time.
  virtual AnyArray run(Call& call, const ScatterAdd& job, const AnyArray& result) = 0;

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] const Node& entries() const { return entries_; }
  void set_bins(std::uint64_t bins) { bins_ = bins; }

 private:
  Queue queue_;
  std::uint64_t size_;
  std::uint64_t bins_ = 0;
  Node entries_;
  Node coefficients_;
  std::mutex mutex_;
};

/// An array of an input's elements as another type, with the bits `absent` for those that are.
AnyArray copy_of(Call& call, const Node& input, Type type, std::uint64_t absent);

}  // namespace cltally::detail
