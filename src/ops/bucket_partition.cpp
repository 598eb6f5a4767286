// The first half of the strategy in buckets.hpp: sorting the tiles, and planning the tasks.
#include <algorithm>
#include <bit>

#include "core/support.hpp"
#include "ops/buckets.hpp"
#include "ops/local_bins.hpp"

namespace cltally::detail {
namespace {

constexpr std::uint64_t task_size = 16;
/// A place in a tile has 15 bits of the table's entries.
constexpr std::uint64_t max_tile = 1U << 14U;

/// sort_tiles has a quarter of its local memory for these.
std::uint64_t max_counters(const Call& call) { return call.tuning().local_bytes / 64 * 4; }

/// The same tile, of at least two items for each work-item. See kernels/gpu/move_tile.cl.
Shape shape_for_terms(Shape shape, std::size_t term_size) {
  if (term_size < 8 || shape.packet == 1) return shape;
  return {shape.group, shape.packet / 2, shape.rows * 2, shape.registers};
}

/// The sizes of a partition.
class Sorting {
 public:
  Sorting(const Call& call, const Tally& tally, Payload holds)
      : payload(holds == Payload::terms ? tally.terms : positions_node(Scalar::u16, tally.index->size)),
        rows(bucket_rows(call, tally)),
        buckets(static_cast<std::uint32_t>(divide_up(tally.range.count, rows))),
        shape(shape_of(call, tally, holds)),
        tiles(divide_up(tally.index->size, shape.tile())) {}

  [[nodiscard]] std::uint64_t moved_size() const { return tiles * shape.tile(); }
  [[nodiscard]] std::uint64_t table_size() const { return round_up(tiles, 8) * (buckets + 1); }

  /// What its arrays take, with the pool's rounding.
  [[nodiscard]] std::uint64_t bytes() const {
    return (moved_size() * (2 + (payload ? payload->type.size() : 0)) + 2 * table_size()) / 8 * 9;
  }

  /// Null for counts.
  const Node payload;
  const std::uint64_t rows;
  const std::uint32_t buckets;
  const Shape shape;
  const std::uint64_t tiles;

 private:
  [[nodiscard]] Shape shape_of(const Call& call, const Tally& tally, Payload holds) const {
    const LocalNeed need = {
        .per_group = 4 * max_counters(call), .per_work_item = group_scan_bytes(call), .per_item = 4};
    const std::size_t widest =
        std::max({tally.index->widest(), payload ? payload->widest() / 2 : 0, std::size_t{4}});
    Shape fitting = shape_for(call, call.tuning().partition, std::bit_ceil(widest), need);
    if (fitting.items() == 1) fitting.rows = 2;
    while (fitting.tile() > max_tile) fitting.rows /= 2;
    if (holds != Payload::positions) return shape_for_terms(fitting, payload ? payload->type.size() : 0);
    // Without packets, neighbouring positions stay neighbours, and the terms are later read in runs. A task
    // takes whole tiles, so those of long rows are short.
    const std::uint64_t longest = std::max<std::uint64_t>(call.tuning().min_task / tally.columns, 16);
    const auto items = static_cast<unsigned>(std::bit_ceil(divide_up(longest, fitting.group)));
    return {fitting.group, 1, std::min(items, fitting.items()), fitting.registers};
  }
};

std::uint64_t task_length(const Call& call, const Tally& tally, std::uint64_t buckets) {
  const std::uint64_t n = tally.index->size;
  const std::uint64_t groups = group_limit(call, room_for(call, tally).kernel);
  // Sharing a bucket costs a pass through the store, so buckets that are enough to go round stay whole.
  const std::uint64_t whole = buckets >= groups / 4 * 3 ? n / buckets / 4 * 5 : 0;
  // Each bucket may add a task to the quotient, and together they should not make a third wave.
  const std::uint64_t tasks = 2 * groups - std::min(buckets, groups / 2);
  return std::max({divide_up(n, tasks), whole, call.tuning().min_task / tally.columns, std::uint64_t{16}});
}

}  // namespace

std::uint64_t max_buckets(const Call& call) { return max_counters(call) * 3 / 5; }

std::uint64_t partition_bytes(const Call& call, const Tally& tally, Payload holds) {
  return Sorting(call, tally, holds).bytes();
}

Partition partition_by_bucket(Call& call, const Tally& tally, Payload holds, Lifetime lifetime) {
  const std::uint64_t n = tally.index->size;
  const Sorting sorting(call, tally, holds);
  const std::uint64_t length = task_length(call, tally, sorting.buckets);
  const std::uint64_t max_tasks = sorting.buckets + n / length;
  const auto new_array = [&](Type type, std::uint64_t size) {
    return lifetime == Lifetime::kept ? call.new_result(type, size) : call.scratch_array(type, size);
  };
  Partition partition = {.bucket_rows = sorting.rows,
                         .shape = sorting.shape,
                         .max_tasks = max_tasks,
                         .holds = holds,
                         .table = new_array(Scalar::u16, sorting.table_size()),
                         .tasks = new_array(Scalar::u8, 4 * (2 + max_buckets(call)) + task_size * max_tasks),
                         .bins = new_array(Scalar::u16, sorting.moved_size()),
                         .payload = std::nullopt};

  Program program(sorting.shape);
  program.input("index", tally.index).input("term", sorting.payload ? sorting.payload : ones_node(n));
  if (sorting.payload) partition.payload = new_array(sorting.payload->type, sorting.moved_size());
  const std::uint64_t most_copies = holds == Payload::positions ? 1 : 8;
  const std::uint64_t copies =
      std::bit_floor(std::min(max_counters(call) / (sorting.buckets + 1), most_copies));
  program.define("COUNTERS", max_counters(call)).define("COPIES", copies);
  program.define("WIDE_BINS", tally.index->type.size() == 8).define("KEEPS_RANKS", holds == Payload::ranks);
  program.define("MOVES_TERMS", sorting.payload && holds != Payload::ranks);
  program.define("BUCKET", sorting.rows).define("MAX_BUCKETS", max_buckets(call));
  program.file("gpu/sort_tiles.cl").file("gpu/plan_tasks.cl");

  const Buffer bad_block = call.scratch(sizeof(std::uint32_t), Contents::zeros);
  call.launch(program, "sort_tiles", sorting.tiles, n, tally.range.count, tally.range.base, sorting.buckets,
              Access::memory(partition.table), Access::memory(partition.bins),
              partition.payload ? Access::memory(*partition.payload) : nullptr,
              Access::memory(partition.tasks), bad_block, prefetch_distance(call, *tally.index) / 4);
  call.launch(program, "plan_tasks", sorting.buckets, n, tally.range.count, tally.range.base,
              static_cast<std::uint32_t>(sorting.tiles), static_cast<std::uint32_t>(length),
              Access::memory(partition.table), Access::memory(partition.tasks), bad_block,
              call.report(tally.reports ? FaultKind::index : FaultKind::none));
  return partition;
}

Partition with_moved_terms(Call& call, Partition partition, const Node& terms) {
  const AnyArray moved = call.scratch_array(terms->type, partition.bins.size());
  Program program(shape_for_terms(partition.shape, terms->type.size()));
  program.input("rank", node_of(partition.payload.value())).input("term", terms);
  program.define("MAX_BUCKETS", max_buckets(call)).file("gpu/move_by_ranks.cl");
  call.launch(program, "move_by_ranks", moved.size() / partition.shape.tile(), terms->size,
              Access::memory(partition.table), Access::memory(moved));
  partition.holds = Payload::terms;
  partition.payload = moved;
  return partition;
}

}  // namespace cltally::detail
