#include "ops/buckets.hpp"

#include <algorithm>

#include "ops/local_bins.hpp"
#include "runtime/support.hpp"

namespace cltally::detail {
namespace {

constexpr std::uint64_t task_alignment = 16;
constexpr std::uint64_t task_size = 16;
constexpr std::uint64_t status_size = 16;
/// The bound on scratch memory allows 1 MiB beside the budget. Small records and rounding take the rest.
constexpr std::uint64_t spare_scratch = 512U << 10U;

/// move_to_buckets gives two words for each bucket three tenths of its local memory.
std::uint64_t max_buckets(const Call& call) { return call.tuning().local_bytes * 3 / 10 / 8 / 4 * 4; }

std::uint32_t bucket_count(const Call& call, const Tally& tally) {
  return static_cast<std::uint32_t>(divide_up(tally.range.count, bucket_rows(call, tally)));
}

Node payload_of(const Tally& tally, bool of_positions) {
  return of_positions ? positions_node(Scalar::u32, tally.index->size) : tally.terms_or_ones();
}

/// See kernels/gpu/buckets.cl.
bool interleaves(const Call& call, const Tally& tally, bool of_positions) {
  return !of_positions && tally.terms && tally.terms->type.size() >= 4 &&
         bucket_count(call, tally) > call.tuning().max_plain_buckets;
}

std::uint64_t moved_room(const Call& call, const Tally& tally) {
  return tally.index->size + bucket_count(call, tally) * task_alignment;
}

/// What a partition's arrays take, with the pool's rounding.
std::uint64_t moved_bytes(const Call& call, const Tally& tally, bool of_positions) {
  const std::uint64_t payload = of_positions ? 4 : (tally.terms ? tally.terms->type.size() : 0);
  return moved_room(call, tally) * (payload + (interleaves(call, tally, of_positions) ? payload : 2)) / 8 * 9;
}

Program partition_program(const Call& call, const Tally& tally, Shape shape) {
  Program program(shape);
  program.input("index", tally.index).define("WIDE_BINS", tally.index->type.size() == 8);
  return program.define("BUCKET", bucket_rows(call, tally)).define("MAX_BUCKETS", max_buckets(call));
}

Program move_program(const Call& call, const Tally& tally, bool of_positions) {
  const Node payload = payload_of(tally, of_positions);
  const LocalNeed need = {.per_group = 8 * max_buckets(call),
                          .per_work_item = call.path() == Path::nvidia ? 0U : 5U,
                          .per_item = std::max<std::uint64_t>(payload->type.size(), 4)};
  Shape shape =
      shape_for(call, call.tuning().partition, std::max(tally.index->widest(), payload->widest()), need);
  // Without packets, neighbouring positions stay neighbours, and the terms are later read in runs.
  if (of_positions) shape = {shape.group, 1, shape.items(), shape.registers};
  Program program = partition_program(call, tally, shape);
  program.input("term", payload).define("MOVES_TERMS", of_positions || tally.terms);
  program.define("COPIES", 4 * bucket_count(call, tally) <= max_buckets(call) ? 4 : 1);
  return program.define("INTERLEAVED", interleaves(call, tally, of_positions)).file("gpu/move_to_buckets.cl");
}

AnyArray new_array(Call& call, Type type, std::uint64_t size, Lifetime lifetime) {
  return lifetime == Lifetime::kept ? call.new_result(type, size) : call.scratch_array(type, size);
}

Partition move_to_buckets(Call& call, const Tally& tally, const BucketLayout& layout, bool of_positions,
                          Lifetime lifetime, const Buffer& cursors) {
  const std::uint64_t n = tally.index->size;
  const std::uint32_t buckets = bucket_count(call, tally);
  const std::uint64_t room = moved_room(call, tally);
  Partition partition = {layout, std::nullopt, std::nullopt, of_positions};
  const Type payload = payload_of(tally, of_positions)->type;
  if (interleaves(call, tally, of_positions)) {
    partition.payload = new_array(call, {Scalar::u64, payload.size() == 8 ? 2U : 1U}, room, lifetime);
  } else {
    partition.bins = new_array(call, Scalar::u16, room, lifetime);
    if (of_positions || tally.terms) partition.payload = new_array(call, payload, room, lifetime);
  }

  const Program program = move_program(call, tally, of_positions);
  const Buffer& record = Access::memory(layout.record);
  if (cursors) call.launch(program, "copy_cursors", 1, buckets, record, cursors);
  call.launch(program, "move_to_buckets", divide_up(n, program.shape().tile()), n, tally.range.count,
              tally.range.base, buckets, record, cursors,
              partition.bins ? Access::memory(*partition.bins) : nullptr,
              partition.payload ? Access::memory(*partition.payload) : nullptr,
              prefetch_distance(call, *tally.index) / 2);
  return partition;
}

}  // namespace

std::uint64_t bucket_rows(const Call& call, const Tally& tally) {
  const BinRoom room = room_for(call, tally);
  if (!tally.has_rows && room.local_bytes > call.tuning().local_bytes) {
    // Large buckets are few, so they should make a whole number of waves. Each size is a program to compile.
    constexpr std::uint64_t step = 2048;
    const std::uint64_t groups = group_limit(call, room.kernel);
    const std::uint64_t waves = divide_up(tally.range.count, room.slots() / step * step * groups);
    return round_up(divide_up(tally.range.count, waves * groups), step);
  }
  const std::uint64_t rows = room.slots() / tally.columns;
  // Whole cache lines of the output and the store.
  return rows > 1024 ? rows / 32 * 32 : rows;
}

bool has_long_rows(const Tally& tally) {
  return tally.terms && tally.columns * tally.terms->type.size() >= 32;
}

bool suits_buckets(const Call& call, const Tally& tally) {
  const Tuning& tuning = call.tuning();
  const std::uint64_t elements = tally.index->size * tally.columns;
  if (call.path() == Path::cpu || tally.result.size() <= most_sliced_bins(call, room_for(call, tally)) ||
      bucket_rows(call, tally) == 0)
    return false;
  if (elements < tuning.min_partition || elements > tuning.segment) return false;
  if (tally.range.count > max_buckets(call) * bucket_rows(call, tally)) return false;
  const std::uint64_t moved = moved_bytes(call, tally, tally.columns > 1);
  const std::uint64_t budget = store_budget(call, tally, moved);
  // A round takes a whole bucket at least.
  const std::uint64_t least = 8 * store_planes(tally) * bucket_rows(call, tally) * tally.columns;
  return moved <= call.facts().max_allocation && budget > 0 && least <= std::max(budget, spare_scratch);
}

BucketLayout lay_out_buckets(Call& call, const Tally& tally, Lifetime lifetime) {
  const std::uint64_t n = tally.index->size;
  const std::uint32_t buckets = bucket_count(call, tally);
  // A plan's tasks gather their terms and so vary in speed, which shorter ones even out.
  const std::uint64_t fineness = lifetime == Lifetime::kept ? 4 : 1;
  const std::uint64_t groups = fineness * group_limit(call, room_for(call, tally).kernel);
  // Sharing a bucket costs a pass through the store, so buckets that are enough to go round stay whole.
  const std::uint64_t whole = buckets >= groups / 4 * 3 ? n / buckets / 4 * 5 : 0;
  const std::uint64_t task_length = std::max(
      {divide_up(n, 2 * groups), whole, call.tuning().min_task / fineness / tally.columns, task_alignment});
  const std::uint64_t max_tasks = buckets + n / task_length;
  const std::uint64_t record_size = 4 * (4 + max_buckets(call)) + task_size * max_tasks;
  BucketLayout layout = {bucket_rows(call, tally), max_tasks,
                         new_array(call, Scalar::u8, record_size, lifetime)};

  const KernelTuning& tuning = call.tuning().count_buckets;
  Program program = partition_program(call, tally, shape_for(call, tuning, tally.index->widest()));
  program.file("gpu/plan_buckets.cl");
  const Chunks chunks = split(call, n, program.shape(), tuning);
  const Buffer census = call.scratch(4 * (2 + max_buckets(call)), Contents::zeros);
  call.launch(program, "count_buckets", chunks.count, n, chunks.length, tally.range.count, tally.range.base,
              buckets, census);
  call.launch(program, "plan_buckets", 1, n, tally.range.count, tally.range.base, buckets,
              static_cast<std::uint32_t>(task_length), census, Access::memory(layout.record),
              call.report(tally.reports ? FaultKind::index : FaultKind::none));
  return layout;
}

Partition partition_terms(Call& call, const Tally& tally, const BucketLayout* kept) {
  if (kept != nullptr)
    return move_to_buckets(call, tally, *kept, false, Lifetime::call, call.scratch(4 * max_buckets(call)));
  return move_to_buckets(call, tally, lay_out_buckets(call, tally, Lifetime::call), false, Lifetime::call,
                         nullptr);
}

Partition partition_rows(Call& call, const Tally& tally, Lifetime lifetime) {
  return move_to_buckets(call, tally, lay_out_buckets(call, tally, lifetime), true, lifetime, nullptr);
}

void add_buckets(Call& call, const Tally& tally, const Partition& partition) {
  const BucketLayout& layout = partition.layout;
  Tally checked = tally;
  checked.reports = false;
  const Tally flat = flattened(call, checked);
  Node moved_index = partition.bins ? node_of(*partition.bins) : nullptr;
  Node moved_terms = partition.payload ? node_of(*partition.payload) : flat.terms_or_ones();
  if (tally.columns > 1) moved_index = spread_node(moved_index, {layout.bucket_rows, 0}, tally.columns);
  if (partition.holds_positions) {
    moved_terms =
        gather_node(tally.terms_or_ones(), moved_terms, {.out_of_range = OutOfRange::drop}, tally.columns);
  }

  Program program = bins_program(call, flat);
  if (moved_index) program.input("moved_index", moved_index);
  program.input("moved_term", moved_terms).define("INTERLEAVED", !moved_index);
  define_local_bins(program, room_for(call, flat), false, 1);
  program.define("BUCKET", layout.bucket_rows).define("ROW", tally.columns);
  program.define("MAX_BUCKETS", max_buckets(call)).file("gpu/bucket_bins.cl");

  const std::uint64_t bins = tally.result.size();
  const std::uint64_t bucket_bins = layout.bucket_rows * tally.columns;
  const std::uint64_t buckets = divide_up(bins, bucket_bins);
  const std::uint64_t fitting =
      std::max<std::uint64_t>(store_budget(call, tally, moved_bytes(call, tally, partition.holds_positions)) /
                                  (8 * store_planes(tally) * bucket_bins),
                              1);
  const std::uint64_t round_buckets = divide_up(buckets, divide_up(buckets, fitting));
  const std::uint64_t round_bins = std::min(round_buckets * bucket_bins, bins);
  const std::uint64_t parts =
      std::clamp<std::uint64_t>(group_limit(call, call.tuning().finish_bins) / round_buckets, 1,
                                divide_up(bucket_bins, program.shape().group));

  const Buffer store = call.scratch(8 * store_planes(tally) * round_bins, Contents::zeros);
  const Buffer statuses = call.scratch(2 * status_size * max_buckets(call), Contents::alternating);
  for (std::uint64_t first_bin = 0; first_bin < bins; first_bin += round_bins) {
    const std::uint32_t turn = (first_bin == 0 ? statuses->uses() : Call::use_again(statuses)) % 2;
    const std::uint64_t count = std::min(round_bins, bins - first_bin);
    call.launch(program, "add_buckets", layout.max_tasks, flat.range.base, first_bin, count, tally.add,
                Access::memory(layout.record), store, statuses, turn, call.fault());
    call.launch(program, "finish_buckets", divide_up(count, bucket_bins) * parts, first_bin, count,
                static_cast<std::uint32_t>(parts), tally.add, store, statuses, turn, call.fault());
  }
}

}  // namespace cltally::detail
