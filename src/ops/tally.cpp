#include "ops/tally.hpp"

#include <algorithm>

#include "ops/buckets.hpp"

namespace cltally::detail {
namespace {

/// The 32-bit words of a local bin.
std::uint64_t local_words(const Tally& tally) {
  if (tally.is_exact()) return tally.has_wide_terms() ? 3 : 2;
  return !tally.terms || tally.result.type().size() <= 4 ? 1 : 2;
}

}  // namespace

void run_tally(Call& call, const Tally& tally) {
  if (has_long_rows(tally) && suits_buckets(call, tally)) {
    add_buckets(call, tally, partition_rows(call, tally));
    return;
  }
  const Tally flat = flattened(call, tally);
  if (suits_buckets(call, flat)) {
    add_buckets(call, flat, partition_terms(call, flat));
  } else {
    tally_directly(call, flat);
  }
}

Tally flattened(Call& call, const Tally& tally) {
  if (tally.columns == 1) return tally;
  if (tally.reports) check_indices(call, tally.index, tally.range, FaultKind::index);
  Tally flat = tally;
  flat.index = spread_node(tally.index, tally.range, tally.columns);
  flat.range = {tally.result.size(), 0};
  flat.reports = false;
  flat.columns = 1;
  return flat;
}

std::uint64_t store_planes(const Tally& tally) {
  return tally.is_exact() ? limb_count(tally.terms_or_ones()->type) + 1 : 1;
}

std::uint64_t store_budget(const Call& call, const Tally& tally, std::uint64_t taken) {
  const std::uint64_t least = call.tuning().min_store_bytes;
  const std::uint64_t bound = std::max(least, tally.input_bytes / 2 * 5 + 20 * tally.result.size());
  // The pool rounds sizes up by as much as an eighth.
  const std::uint64_t left = (bound - std::min(taken, bound)) / 9 * 8;
  // A round costs a GPU little, and a CPU a whole pass.
  const std::uint64_t enough =
      call.path() == Path::cpu ? left : std::max(least, tally.input_bytes + 16 * tally.result.size());
  return std::min({left, enough, call.facts().max_allocation, call.facts().device.memory_bytes / 4});
}

std::uint64_t local_slots(const Call& call, const Tally& tally, bool cached) {
  return call.tuning().local_bytes / 4 / (local_words(tally) + (cached ? 1 : 0));
}

std::uint64_t most_sliced_bins(const Call& call, const Tally& tally) {
  return call.tuning().max_slices * local_slots(call, tally) * (may_halve_words(tally) ? 2 : 1);
}

Program bins_program(const Call& call, const Tally& tally) {
  const Node terms = tally.terms_or_ones();
  // Packets of four let runs of one index be merged, even for 8-byte elements.
  const std::size_t widest = std::max(tally.index->widest(), terms->widest());
  Program program(shape_for(call, call.tuning().bincount, widest == 8 ? 4 : widest));
  program.input("index", tally.index).input("term", terms).output("result", {tally.result});
  program.define("EXACT", tally.is_exact()).define("MEAN", tally.mean.has_value());
  program.define("WIDE_BINS", tally.index->type.size() == 8 || tally.range.count > INT32_MAX);
  if (tally.mean) {
    program.input("count", tally.mean->counts).define("COLUMNS", tally.mean->columns);
    program.define("EMPTY_MEAN", std::to_string(tally.mean->empty) + "ul");
  }
  return program;
}

void define_local_bins(const Call& call, Program& program, const Tally& tally, bool cached,
                       std::uint64_t max_windows) {
  program.define("WORDS", local_words(tally)).define("SLOTS", local_slots(call, tally, cached));
  program.define("CACHED", cached).define("WINDOW_LIMIT", max_windows);
}

}  // namespace cltally::detail
