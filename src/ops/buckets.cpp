#include "ops/buckets.hpp"

#include <algorithm>

#include "core/support.hpp"
#include "ops/local_bins.hpp"

namespace cltally::detail {
namespace {

constexpr std::uint64_t status_size = 16;
/// The bound on scratch memory allows 1 MiB beside the budget. Small records and rounding take the rest.
constexpr std::uint64_t spare_scratch = 512U << 10U;

/// The RunSpace of kernels/gpu/bucket_runs.cl.
std::uint64_t run_space_bytes(const Call& call, const BinRoom& room) {
  return room.kernel.group * (10 + group_scan_bytes(call));
}

/// What that leaves for bins.
BinRoom bucket_room(const Call& call, const Tally& tally) {
  BinRoom room = room_for(call, tally);
  room.form = BinForm::plain;
  room.local_bytes -= run_space_bytes(call, room);
  return room;
}

Program buckets_program(const Call& call, const Tally& flat, const Partition& partition,
                        std::uint64_t columns) {
  Node index = node_of(partition.bins);
  Node terms = partition.payload ? node_of(*partition.payload) : flat.terms_or_ones();
  if (columns > 1) index = spread_node(index, {partition.bucket_rows, 0}, columns);
  if (partition.holds != Payload::terms) {
    const auto positions = std::make_shared<const InputNode>(InputNode{.file = "operands/nearby_position.cl",
                                                                       .type = Scalar::u32,
                                                                       .size = terms->size,
                                                                       .parts = {{"source", terms}}});
    terms = gather_node(flat.terms_or_ones(), positions, {.out_of_range = OutOfRange::drop}, columns);
  }
  Program program = bins_program(call, flat);
  program.input("moved_index", index).input("moved_term", terms);
  define_local_bins(program, bucket_room(call, flat).fitted_to(partition.bucket_rows * columns), true, 1);
  program.define("BUCKET", partition.bucket_rows).define("ROW", columns);
  program.define("SORTED_TILE", partition.shape.tile());
  return program.define("MAX_BUCKETS", max_buckets(call)).file("gpu/bucket_bins.cl");
}

}  // namespace

std::uint64_t bucket_rows(const Call& call, const Tally& tally) {
  const BinRoom room = bucket_room(call, tally);
  if (!tally.has_rows && room.local_bytes > call.tuning().local_bytes) {
    // Large buckets are few, so they should make a whole number of waves. Each size is a program to compile.
    constexpr std::uint64_t step = 2048;
    const std::uint64_t groups = group_limit(call, room.kernel);
    const std::uint64_t waves = divide_up(tally.range.count, room.slots() / step * step * groups);
    return round_up(divide_up(tally.range.count, waves * groups), step);
  }
  // A bin within a bucket has 16 bits.
  const std::uint64_t rows = std::min<std::uint64_t>(room.slots() / tally.columns, 1U << 16U);
  // Whole cache lines of the output and the store.
  return rows > 1024 ? rows / 32 * 32 : rows;
}

bool has_long_rows(const Tally& tally) {
  return tally.terms && tally.columns * tally.terms->type.size() >= 32;
}

bool suits_buckets(const Call& call, const Tally& tally) {
  const Tuning& tuning = call.tuning();
  const std::uint64_t elements = tally.index->size * tally.columns;
  // Buckets never carry the store, but a term adds at most one digit to a limb, which lets twice as many in.
  const bool has_length = elements >= tuning.min_partition && elements <= 2 * tuning.segment;
  if (call.path() == Path::cpu || !has_length) return false;
  const BinRoom room = room_for(call, tally);
  if (tally.result.size() <= most_sliced_bins(call, room)) return false;
  if (run_space_bytes(call, room) > room.local_bytes / 2) return false;
  const std::uint64_t rows = bucket_rows(call, tally);
  if (tally.range.count > max_buckets(call) * rows) return false;
  const std::uint64_t moved =
      partition_bytes(call, tally, tally.columns > 1 ? Payload::positions : Payload::terms);
  const std::uint64_t budget = store_budget(call, tally, moved);
  // A round takes a whole bucket at least.
  const std::uint64_t least = 8 * store_planes(tally) * rows * tally.columns;
  return moved <= call.facts().max_allocation && budget > 0 && least <= std::max(budget, spare_scratch);
}

void add_buckets(Call& call, const Tally& tally, const Partition& partition) {
  Tally checked = tally;
  checked.reports = false;
  const Tally flat = flattened(call, checked);
  const Program program = buckets_program(call, flat, partition, tally.columns);

  const std::uint64_t bins = tally.result.size();
  const std::uint64_t bucket_bins = partition.bucket_rows * tally.columns;
  const std::uint64_t buckets = divide_up(bins, bucket_bins);
  const std::uint64_t fitting =
      std::max<std::uint64_t>(store_budget(call, tally, partition_bytes(call, tally, partition.holds)) /
                                  (8 * store_planes(tally) * bucket_bins),
                              1);
  const std::uint64_t round_buckets = divide_up(buckets, divide_up(buckets, fitting));
  const std::uint64_t round_bins = std::min(round_buckets * bucket_bins, bins);

  const Buffer store = call.scratch(8 * store_planes(tally) * round_bins, Contents::zeros);
  const Buffer statuses = call.scratch(2 * status_size * max_buckets(call), Contents::alternating);
  const Buffer overflow = flat.overflow_record(call);
  for (std::uint64_t first_bin = 0; first_bin < bins; first_bin += round_bins) {
    const std::uint32_t turn = (first_bin == 0 ? statuses->uses() : Call::use_again(statuses)) % 2;
    const std::uint64_t count = std::min(round_bins, bins - first_bin);
    call.launch(program, "add_buckets", partition.max_tasks, tally.index->size, flat.range.base,
                static_cast<std::uint32_t>(buckets), first_bin, count, tally.add,
                Access::memory(partition.table), Access::memory(partition.tasks), store, statuses, turn,
                overflow, call.fault());
    call.launch(program, "finish_buckets", group_limit(call, call.tuning().bincount), first_bin, count,
                tally.add, Access::memory(partition.tasks), store, statuses, turn, overflow, call.fault());
  }
}

}  // namespace cltally::detail
