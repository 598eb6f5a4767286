#include "ops/tally.hpp"

#include <algorithm>

#include "ops/buckets.hpp"
#include "ops/local_bins.hpp"

namespace cltally::detail {

void run_tally(Call& call, const Tally& tally) {
  if (has_long_rows(tally) && suits_buckets(call, tally)) {
    add_buckets(call, tally, partition_by_bucket(call, tally, Payload::positions));
    return;
  }
  const Tally flat = flattened(call, tally);
  if (suits_buckets(call, flat)) {
    add_buckets(call, flat, partition_by_bucket(call, flat, Payload::terms));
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

Program bins_program(const Call& call, const Tally& tally) {
  const Node terms = tally.terms_or_ones();
  // Packets of four let runs of one index be merged, even for 8-byte elements.
  const std::size_t widest = std::max(tally.index->widest(), terms->widest());
  Program program(shape_for(call, room_for(call, tally).kernel, widest == 8 ? 4 : widest));
  program.input("index", tally.index).input("term", terms).output("result", {tally.result});
  program.define("EXACT", tally.is_exact()).define("MEAN", tally.mean.has_value());
  program.define("WIDE_BINS", tally.index->type.size() == 8 || tally.range.count > INT32_MAX);
  if (tally.mean) {
    program.input("count", tally.mean->counts).define("COLUMNS", tally.mean->columns);
    program.define("EMPTY_MEAN", std::to_string(tally.mean->empty) + "ul");
  }
  return program;
}

}  // namespace cltally::detail
