#include "ops/bins/local_bins.hpp"

#include <algorithm>

#include "core/support.hpp"
#include "launch/driver_checks.hpp"

namespace cltally::detail {
namespace {

/// See SLOT_BLOCK in src/ops/bins/gpu/local_bins.cl.
constexpr std::uint64_t slot_block = 64;

std::uint64_t words_for(const ScatterAdd& job) {
  if (job.is_exact()) return job.has_wide_terms() ? 3 : 2;
  return !job.terms || job.result.type().size() <= 4 ? 1 : 2;
}

/// With the form that holds the most bins.
BinRoom tightened(BinRoom room, const ScatterAdd& job) {
  if (!job.terms && !job.is_exact()) room.form = BinForm::half_words;
  if (job.terms && job.terms->type == Scalar::f32) room.form = BinForm::half_tops;
  return room;
}

/// The form that needs the fewest slices, if they are not too many.
std::optional<BinRoom> sliced(const Call& call, const ScatterAdd& job, const BinRoom& plain) {
  const std::uint64_t bins = job.result.size();
  const BinRoom tight = tightened(plain, job);
  if (bins > most_sliced_bins(call, tight)) return std::nullopt;
  return divide_up(bins, tight.slots()) < divide_up(bins, plain.slots()) ? tight : plain;
}

}  // namespace

std::uint64_t BinRoom::slots() const {
  std::uint64_t bytes = 4 * words;
  if (form == BinForm::half_words || form == BinForm::half_tops) bytes -= 2;
  if (form == BinForm::cached) bytes += 4;
  return local_bytes / bytes / slot_block * slot_block - slot_block;
}

BinRoom BinRoom::fitted_to(std::uint64_t bins) const {
  BinRoom fitted = *this;
  fitted.local_bytes = (round_up(bins, slot_block) + slot_block) * 4 * words;
  return fitted;
}

BinRoom usual_room(const Call& call, const ScatterAdd& job) {
  return {call.tuning().bins.bincount, call.tuning().local_bytes, words_for(job)};
}

BinRoom room_for(const Call& call, const ScatterAdd& job) {
  const std::uint64_t bins = job.result.size();
  const BinRoom usual = usual_room(call, job);
  // Floats of many sizes need several bands.
  const bool needs_bands = job.terms && job.terms->type.is_float() && job.terms->type.size() >= 4 &&
                           job.index->size > call.tuning().bins.max_one_launch_terms;
  const std::uint64_t bands = needs_bands ? call.tuning().bins.min_bands : 1;
  if (bins * bands <= usual.slots() || call.path() == Path::cpu) return usual;
  const std::optional<LargeBins> offered = large_bins(call.facts(), call.path(), usual.local_bytes);
  if (!offered || !holds_large_local(call.context())) return sliced(call, job, usual).value_or(usual);

  // Two small groups on a compute unit cover each other's pauses, so a large one must spare a partition, or
  // make its runs longer.
  BinRoom large = {offered->kernel, offered->local_bytes, usual.words};
  if (const auto room = sliced(call, job, large)) return *room;
  large.kernel.rows = offered->rows_in_buckets;
  return bins <= usual.slots() * call.tuning().bins.max_small_buckets ? usual : large;
}

std::uint64_t most_sliced_bins(const Call& call, const BinRoom& room) {
  // A partition for counts has no terms to move, so it pays sooner.
  const std::uint64_t slices = call.tuning().bins.max_slices;
  return (room.form == BinForm::half_words ? std::min<std::uint64_t>(slices, 2) : slices) * room.slots();
}

Program bins_program(const Call& call, const ScatterAdd& job, const BinRoom& room) {
  // Packets of four let runs of one index be merged, even for 8-byte elements.
  const std::size_t widest = std::max(job.index->widest(), job.terms ? job.terms->widest() : 1);
  Program program = index_program(job, shape_for(call, room.kernel, widest == 8 ? 4 : widest));
  add_sum_operands(program, job);
  return program;
}

void define_local_bins(Program& program, const BinRoom& room, bool sliced, std::uint64_t max_bands) {
  program.define({{"WORDS", room.words},
                  {"SLOTS", room.slots()},
                  {"SLICED", sliced},
                  {"HALF_WORDS", room.form == BinForm::half_words},
                  {"HALF_TOPS", room.form == BinForm::half_tops},
                  {"CACHED", room.form == BinForm::cached},
                  {"BAND_LIMIT", sliced || room.form != BinForm::plain ? 1 : max_bands}});
}

}  // namespace cltally::detail
