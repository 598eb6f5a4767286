// The engines that run one lane of a fold with one accumulator.
#pragma once

#include "ops/fold/accumulator.hpp"
#include "ops/fold/axes.hpp"
#include "ops/work.hpp"

namespace cltally::detail {

struct Pass {
  Call& call;
  const Fold& fold;
  const FoldOutputs& outputs;
  Output result;
  Accumulator accumulator;
  /// See doubts.cl. For an integer total that must fit, the call's overflow record. May be null.
  Buffer doubts{};
  /// Whether it does only the results that an earlier pass left in doubt.
  bool redoes = false;

  /// With the input `term`, the outputs and the accumulator. The engine adds its own files.
  [[nodiscard]] Program program(Shape shape, const Node& terms, unsigned columns = 1) const;
  /// Whether a scan must be launched once without writing.
  [[nodiscard]] bool tries_first() const { return fold.in_place && accumulator.may_doubt(); }
  /// How many sets of partial totals, of `bytes` each, stay small beside the input; but at least `least`.
  [[nodiscard]] std::uint64_t affordable(std::uint64_t bytes, std::uint64_t least) const;
};

const KernelTuning& reduce_tuning(const Pass& pass);

/// Of a Prefix in stretch.cl.
std::uint64_t prefix_size(const Pass& pass, std::uint64_t tail_words);
/// What scan_stretches takes of local memory.
LocalNeed stretch_scan_need(const Pass& pass, std::uint64_t tail_words);

/// See teams.cl.
void reduce_in_teams(const Pass& pass, const Axes& axes);

/// See strips.cl.
void fold_in_strips(const Pass& pass, const Axes& axes);

/// See job.cl. It serves both passes of a fold, as they share what is known of the offsets.
class InOrder {
 public:
  /// `length` is that of a row, if the cuts are axes.
  InOrder(const Call& call, const Fold& fold, std::uint64_t length);

  /// How many bits the doubts need. See job.cl.
  [[nodiscard]] std::uint64_t doubt_count(const Call& call) const;
  void run(const Pass& pass);

 private:
  /// See survey_offsets.cl.
  enum class Survey : std::uint8_t { whole, search, rest };

  void survey_offsets(const Pass& pass, const Program& program, Survey part);

  std::uint64_t n_;
  std::uint64_t row_length_;
  std::uint64_t doubt_shift_;
  std::uint64_t first_shift_ = 0;
  /// Each tile's first segment.
  Buffer firsts_;
};

/// Launches short_sum.cl instead, if that suits.
bool try_short_sum(const Pass& pass, const Axes& axes);

/// Runs the engines on each lane.
void launch_lanes(Call& call, const Fold& fold, const FoldOutputs& outputs);

/// If the results would be scattered all over the output, it folds into scratch memory in the order of the
/// input, and launches transpose.cl.
bool try_in_memory_order(Call& call, const Fold& fold, const FoldOutputs& outputs);

}  // namespace cltally::detail
