#include "ops/bins/moment_bins.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/support.hpp"
#include "core/types.hpp"
#include "launch/driver_checks.hpp"
#include "ops/fold/engines.hpp"
#include "ops/order/by_bin.hpp"

namespace cltally::detail {
namespace {

/// See BIN_WORDS in moments/add.cl.
constexpr std::uint64_t bin_bytes = 48;

struct Room {
  KernelTuning kernel;
  /// The bins that a group holds.
  std::uint64_t slots;
};

Room room_for_moments(const Call& call, std::uint64_t bins) {
  const Tuning& tuning = call.tuning();
  if (call.path() == Path::cpu) return {tuning.bins.bincount, bins};
  const Room usual = {tuning.bins.bincount, (tuning.local_bytes - 256) / bin_bytes};
  const std::optional<LargeBins> large = large_bins(call.facts(), call.path(), tuning.local_bytes);
  if (bins <= usual.slots || !large || !holds_large_local(call.context())) return usual;
  return {large->kernel, (large->local_bytes - 256) / bin_bytes};
}

std::array<std::uint64_t, 4> words_of(const MomentPlanes& planes) {
  return {planes.limbs.first, planes.limbs.end, planes.cells, 0};
}

void add_in_groups(Call& call, const ScatterAdd& job, const Room& room, const Fold& fold,
                   const FoldOutputs& outputs) {
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  const bool is_cpu = call.path() == Path::cpu;
  const LimbSpan limbs = all_limbs(job.terms->type);
  const auto zeros = [&](LimbSpan span) {
    return call.scratch(8 * bins * (1 + span.size()), Contents::zeros);
  };
  const MomentPlanes planes = {zeros(limbs), zeros(fold.order() == 2 ? limbs.of_squares() : LimbSpan{}),
                               limbs, bins};

  Shape shape = shape_for(call, room.kernel, std::max(job.index->widest(), job.terms->widest()));
  shape.packet = std::min(shape.packet, 4U);
  Program program = index_program(job, shape);
  program.input("term", job.terms).define({{"ORDER", fold.order()}, {"SLOTS", is_cpu ? 0 : room.slots}});
  program.file("bins/moments/add.cl");
  const std::uint64_t slices = divide_up(bins, room.slots);
  // A group should take several terms for each bin that it clears and hands over.
  const std::uint64_t most =
      std::min(is_cpu ? call.facts().device.compute_units : group_limit(call, room.kernel) / slices,
               n / (4 * std::min(bins, room.slots)));
  const Chunks chunks =
      split(call, n, shape.tile(), std::max({most, divide_up(n, 1U << 29U), std::uint64_t{1}}));
  // Work-items that meet in one word take turns, so few bins are kept several times over.
  const std::uint64_t copies = std::bit_floor(std::clamp<std::uint64_t>(
      std::min(room.slots, chunks.length / 4) / bins, 1, std::min(shape.group, 32U)));
  const Buffer own_bins = is_cpu ? call.scratch(chunks.count * bins * bin_bytes) : nullptr;
  const Buffer bad_block = call.scratch(sizeof(std::uint32_t), Contents::zeros);
  call.launch(program, "add_moments", chunks.count * slices, n, chunks.length, job.range.base,
              std::array<std::uint64_t, 4>{slices, divide_up(bins, slices), copies, 0}, own_bins, planes.sums,
              planes.squares, words_of(planes), bad_block);
  call.launch(program, "report_index", 1, bad_block, job.given_sizes(), call.report(job.fault_kind()));
  deliver_planes(call, planes, fold, outputs, true);
}

void fold_sorted(Call& call, const ScatterAdd& job, Fold fold, const FoldOutputs& outputs) {
  const std::uint64_t bins = job.range.count;
  const Sorted by_bin =
      sort_in_scratch(call, bin_node(job.terms, job.index, job.range), job.terms, false, bins - 1);
  // What the sort left out is absent, and joins the last bin.
  fold.terms = node_of(take(by_bin.values.value(), by_bin.present));
  fold.cuts = Cuts::offsets;
  fold.cut = node_of(offsets_of(call, by_bin, bins, job.terms->size));
  launch_fold(call, fold, outputs);
}

}  // namespace

void scatter_moments(Call& call, const ScatterAdd& job, Fold fold, const FoldOutputs& outputs) {
  const ScatterAdd flat = flattened(job);
  const std::uint64_t n = flat.index->size;
  const std::uint64_t bins = flat.range.count;
  const auto check = [&] {
    if (job.reports) check_indices(call, job.given.index, job.given.range, FaultKind::index);
  };
  if (bins == 0) {
    check();
    return;
  }
  fold.terms = flat.terms;
  fold.slots = bins;
  const Room room = room_for_moments(call, bins);
  const std::uint64_t words = 3 * limb_count(flat.terms->type) + 1;
  const std::uint64_t bytes =
      bins * (8 * words + (call.path() == Path::cpu ? call.facts().device.compute_units * bin_bytes : 0));
  // Going through the planes should take no longer than adding the terms.
  const bool is_few = n <= INT32_MAX && bins <= 2 * call.tuning().bins.max_slices * room.slots &&
                      bytes <= global_bins_budget(call, flat) &&
                      bins * words <= std::max<std::uint64_t>(16 * n, call.tuning().local_bytes);
  if (!is_few) check();
  is_few ? add_in_groups(call, flat, room, fold, outputs) : fold_sorted(call, flat, fold, outputs);
}

void deliver_planes(Call& call, const MomentPlanes& planes, const Fold& fold, const FoldOutputs& outputs,
                    bool clears) {
  const Pass pass = {call, fold, outputs, {outputs.result}, limbs_for(fold, outputs.result.type())};
  // Few cells with much to do for each are best spread thin.
  const KernelTuning& tuning = call.tuning().limb_scan;
  const Shape shape = {static_cast<unsigned>(std::min<std::uint64_t>(tuning.group, 32))};
  Program program = pass.program(shape, zero_node(fold.terms->type));
  program.file("bins/moments/deliver.cl");
  const Chunks chunks = split(call, planes.cells, shape.group, 4 * group_limit(call, tuning));
  call.launch(program, "deliver_planes", chunks.count, chunks.length, planes.sums, planes.squares,
              words_of(planes), clears);
}

}  // namespace cltally::detail
