// A reduction or scan that keeps its operands in order, whole or in segments. See kernels/fold/job.cl.
#pragma once

#include "cltally/segments.hpp"
#include "launch/call.hpp"

namespace cltally::detail {

enum class Cuts : std::uint8_t { none, offsets, keys, columns };

struct Fold {
  Node terms;
  Combiner op;
  Precision precision = Precision::exact;
  bool is_scan = false;
  bool exclusive = false;
  bool in_place = false;

  Cuts cuts = Cuts::none;
  /// The offsets or the keys; without cuts, the initial value.
  Node cut{};
  /// The number of segments, or by keys the capacity.
  std::uint64_t slots = 0;
  /// Of every segment, if the host knows it.
  std::optional<std::uint64_t> length{};

  /// Throws UsageError if the terms cannot be divided so.
  void divide(const Segments& segments);
  /// Throws UsageError if the result cannot have the type that is wanted.
  [[nodiscard]] Type result_type(const std::optional<Type>& wanted) const;
};

struct FoldOutputs {
  AnyArray result;
  /// For a reduction by keys.
  std::optional<AnyArray> keys{};
  std::optional<AnyArray> needed{};
};

/// Launches the fold. Its arguments must have been declared.
void launch_fold(Call& call, const Fold& fold, const FoldOutputs& outputs);

/// A whole call with one result array: `out`, or a new one if that is null.
AnyArray run_fold(const Queue& queue, const Fold& fold, const AnyArray* out, std::optional<Type> type,
                  const WaitList& after);

/// Declares the terms and the cuts.
void declare_inputs(Call& call, const Fold& fold);

}  // namespace cltally::detail
