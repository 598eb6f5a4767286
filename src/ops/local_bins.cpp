#include "ops/local_bins.hpp"

#include "core/support.hpp"
#include "launch/driver_checks.hpp"
#include "tuning/large_bins.hpp"

namespace cltally::detail {
namespace {

/// See SLOT_BLOCK in kernels/gpu/local_bins.cl.
constexpr std::uint64_t slot_block = 64;

std::uint64_t words_for(const Tally& tally) {
  if (tally.is_exact()) return tally.has_wide_terms() ? 3 : 2;
  return !tally.terms || tally.result.type().size() <= 4 ? 1 : 2;
}

/// With the form that holds the most bins.
BinRoom tightened(BinRoom room, const Tally& tally) {
  if (!tally.terms && !tally.is_exact()) room.form = BinForm::half_words;
  if (tally.terms && tally.terms->type == Scalar::f32) room.form = BinForm::half_tops;
  return room;
}

/// The form that needs the fewest slices, if they are not too many.
std::optional<BinRoom> sliced(const Call& call, const Tally& tally, const BinRoom& plain) {
  const std::uint64_t bins = tally.result.size();
  const BinRoom tight = tightened(plain, tally);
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

BinRoom room_for(const Call& call, const Tally& tally) {
  const Tuning& tuning = call.tuning();
  const std::uint64_t bins = tally.result.size();
  const BinRoom usual = {tuning.bincount, tuning.local_bytes, words_for(tally)};
  if (bins <= usual.slots() || call.path() == Path::cpu) return usual;
  const std::optional<BinsTuning> offered = large_bins(call.facts(), call.path(), tuning);
  if (!offered || !holds_large_local(call.context())) return sliced(call, tally, usual).value_or(usual);

  // Two small groups on a compute unit cover each other's pauses, so a large one must spare a partition, or
  // make its runs longer.
  BinRoom large = {offered->kernel, offered->local_bytes, usual.words};
  if (const auto room = sliced(call, tally, large)) return *room;
  large.kernel.rows = offered->rows_in_buckets;
  return tally.has_rows || bins <= usual.slots() * tuning.max_small_buckets ? usual : large;
}

std::uint64_t most_sliced_bins(const Call& call, const BinRoom& room) {
  return call.tuning().max_slices * room.slots();
}

void define_local_bins(Program& program, const BinRoom& room, bool sliced, std::uint64_t max_windows) {
  program.define("WORDS", room.words).define("SLOTS", room.slots()).define("SLICED", sliced);
  program.define("HALF_WORDS", room.form == BinForm::half_words);
  program.define("HALF_TOPS", room.form == BinForm::half_tops).define("CACHED", room.form == BinForm::cached);
  program.define("WINDOW_LIMIT", sliced || room.form != BinForm::plain ? 1 : max_windows);
}

}  // namespace cltally::detail
