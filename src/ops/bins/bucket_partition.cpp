// The first half of the strategy in buckets.hpp: sorting the tiles, and planning the tasks.
#include <algorithm>
#include <bit>

#include "core/support.hpp"
#include "ops/bins/buckets.hpp"

namespace cltally::detail {
namespace {

constexpr std::uint64_t task_size = 16;
/// A place in a tile has 15 bits of the table's entries.
constexpr std::uint64_t max_tile = 1U << 14U;

/// sort_tiles has a quarter of its local memory for these.
std::uint64_t max_counters(const Call& call) { return call.tuning().local_bytes / 64 * 4; }

/// The same tile, of at least two items for each work-item. See gpu/move_tile.cl.
Shape shape_for_terms(Shape shape, std::size_t term_size) {
  if (term_size < 8 || shape.packet == 1) return shape;
  return {shape.group, shape.packet / 2, shape.rows * 2, shape.registers};
}

/// `payload` is null for counts.
Shape sorting_shape(const Call& call, const Node& index, const Node& payload) {
  const LocalNeed need = {
      .per_group = 4 * max_counters(call), .per_work_item = group_scan_bytes(call), .per_item = 4};
  // A 64-bit index is narrowed as it is loaded, so it need not make the tile shorter.
  const std::size_t widest =
      std::max({index->widest() / 2, payload ? payload->widest() / 2 : 0, std::size_t{4}});
  Shape fitting = shape_for(call, call.tuning().bins.partition, std::bit_ceil(widest), need);
  if (fitting.items() == 1) fitting.rows = 2;
  while (fitting.tile() > max_tile) fitting.rows /= 2;
  return shape_for_terms(fitting, payload ? payload->type.size() : 0);
}

Node payload_of(const ScatterAdd& job, Payload holds) {
  return holds == Payload::terms ? job.terms : positions_node(Scalar::u16, job.index->size);
}

std::uint64_t table_size(std::uint64_t tiles, std::uint64_t buckets) {
  return round_up(tiles, 8) * (buckets + 1);
}

}  // namespace

std::uint64_t max_buckets(const Call& call) { return max_counters(call) - 1; }

std::uint64_t partition_bytes(const Call& call, const ScatterAdd& job, std::uint64_t buckets) {
  const std::uint64_t tile = sorting_shape(call, job.index, job.terms).tile();
  const std::uint64_t tiles = divide_up(job.index->size, tile);
  // With the pool's rounding.
  return (tiles * tile * (2 + (job.terms ? job.terms->type.size() : 0)) + 2 * table_size(tiles, buckets)) /
         8 * 9;
}

Partition new_partition(Call& call, const ScatterAdd& job, const BucketLayout& layout, Payload holds) {
  const Node payload = payload_of(job, holds);
  Shape shape = sorting_shape(call, job.index, payload);
  // Without packets, neighbouring positions stay neighbours, and the terms are later read in runs.
  if (holds == Payload::positions) shape = {shape.group, 1, shape.items(), shape.registers};
  const std::uint64_t tiles = divide_up(job.index->size, shape.tile());
  const std::uint64_t max_tasks = layout.buckets + job.index->size / layout.cuts.task_length;
  const auto new_array = [&](Type type, std::uint64_t size) {
    return holds != Payload::terms ? call.new_result(type, size) : call.scratch_array(type, size);
  };
  return {.holds = holds,
          .first_bin = 0,
          .bin_count = 0,
          .shape = shape,
          .max_tasks = 0,
          .table = new_array(Scalar::u16, table_size(tiles, layout.buckets)),
          .tasks = new_array(Scalar::u8, 4 * (2 + max_buckets(call)) + task_size * max_tasks),
          .bins = new_array(Scalar::u16, tiles * shape.tile()),
          .payload = payload ? std::optional(new_array(payload->type, tiles * shape.tile())) : std::nullopt};
}

void fill_partition(Call& call, const ScatterAdd& job, const BucketLayout& layout, std::uint64_t first_bin,
                    Partition& partition) {
  const Payload holds = partition.holds;
  const std::uint64_t n = job.index->size;
  const BucketCuts& cuts = layout.cuts;
  partition.first_bin = static_cast<std::uint32_t>(first_bin);
  partition.bin_count =
      static_cast<std::uint32_t>(std::min(layout.buckets * cuts.bins, job.range.count - first_bin));
  const auto buckets = static_cast<std::uint32_t>(divide_up(partition.bin_count, cuts.bins));
  partition.max_tasks = static_cast<std::uint32_t>(buckets + n / cuts.task_length);

  const Node payload = payload_of(job, holds);
  Program program = index_program(job, partition.shape);
  program.input("term", payload ? payload : ones_node(n));
  const std::uint64_t most_copies = holds == Payload::positions ? 1 : 8;
  const std::uint64_t copies =
      std::bit_floor(std::min(max_counters(call) / (layout.buckets + 1), most_copies));
  program.define("COUNTERS", max_counters(call))
      .define("COPIES", copies)
      .define("IN_ROUNDS", layout.in_rounds);
  program.define("KEEPS_RANKS", holds == Payload::ranks)
      .define("MOVES_TERMS", payload && holds != Payload::ranks);
  program.define("BUCKET", cuts.bins).define("MAX_BUCKETS", max_buckets(call));
  program.define("IN_ONE_LAUNCH", layout.shares_launches).file("bins/gpu/sort_tiles.cl");

  const auto tiles = static_cast<std::uint32_t>(divide_up(n, partition.shape.tile()));
  const Buffer status = shared_status(call);
  const Buffer& table = Access::memory(partition.table);
  const Buffer& tasks = Access::memory(partition.tasks);
  const auto sort = [&](std::uint64_t groups, const auto&... planning) {
    call.launch(program, "sort_tiles", groups, n, job.range.count, job.range.base, partition.first_bin,
                buckets, tiles, table, Access::memory(partition.bins),
                partition.payload ? Access::memory(*partition.payload) : nullptr, tasks, status,
                prefetch_distance(call, *job.index) / 4, job.is_done, planning...);
  };
  const auto length = static_cast<std::uint32_t>(cuts.task_length);
  const auto max_whole = static_cast<std::uint32_t>(cuts.max_whole);
  // The first round sees every index, so it is the one to report a bad one.
  const FaultKind kind = first_bin == 0 ? job.fault_kind() : FaultKind::none;
  if (layout.shares_launches) {
    sort(tiles + buckets, length, max_whole, job.given_sizes(), call.report(kind));
    return;
  }
  sort(tiles);
  call.launch(program, "plan_tasks", buckets, tiles, length, max_whole, table, tasks, status, job.is_done,
              job.given_sizes(), call.report(kind));
}

Partition with_moved_terms(Call& call, Partition partition, const Node& terms) {
  const AnyArray moved = call.scratch_array(terms->type, partition.bins.size());
  Program program(shape_for_terms(partition.shape, terms->type.size()));
  program.input("rank", node_of(partition.payload.value())).input("term", terms);
  program.define("MAX_BUCKETS", max_buckets(call)).file("bins/gpu/move_by_ranks.cl");
  call.launch(program, "move_by_ranks", moved.size() / partition.shape.tile(), terms->size,
              Access::memory(partition.table), Access::memory(moved));
  partition.holds = Payload::terms;
  partition.payload = moved;
  return partition;
}

}  // namespace cltally::detail
