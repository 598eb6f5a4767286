#include "ops/bins/buckets.hpp"

#include <algorithm>
#include <bit>

#include "core/support.hpp"

namespace cltally::detail {
namespace {

/// The RunSpace of gpu/bucket_runs.cl.
std::uint64_t run_space_bytes(const Call& call, const BinRoom& room) {
  return room.kernel.group * (10 + group_scan_bytes(call));
}

/// The most bins that suit a bucket, in what local memory is left for them.
std::uint64_t widest_bucket(const Call& call, const BinRoom& room, std::uint64_t bins) {
  if (room.local_bytes > call.tuning().local_bytes) {
    // Large buckets are few, so they should make a whole number of waves. Each size is a program to compile.
    constexpr std::uint64_t step = 2048;
    const std::uint64_t groups = group_limit(call, room.kernel);
    const std::uint64_t waves = divide_up(bins, room.slots() / step * step * groups);
    return round_up(divide_up(bins, waves * groups), step);
  }
  // A bin within a bucket has 16 bits.
  return std::min<std::uint64_t>(room.slots(), 1U << 16U);
}

std::uint64_t task_length(const Call& call, std::uint64_t n, std::uint64_t groups, std::uint64_t buckets) {
  // Sharing a bucket costs a pass through the global bins, so buckets that are enough to go round stay whole.
  const std::uint64_t whole = buckets >= groups / 4 * 3 ? n / buckets / 4 * 5 : 0;
  // Each bucket may add a task to the quotient, and together they should not make a third wave.
  const std::uint64_t tasks = 2 * groups - std::min(buckets, groups / 2);
  return std::max({divide_up(n, tasks), whole, call.tuning().bins.min_task, std::uint64_t{16}});
}

Node moved_terms(const ScatterAdd& job, const Partition& partition) {
  if (!partition.payload) return job.terms_or_ones();
  if (partition.holds == Payload::terms) return node_of(*partition.payload);
  return make_node({.file = "bins/operands/nearby.cl",
                    .type = job.terms->type,
                    .size = partition.payload->size(),
                    .parts = {{"source", node_of(*partition.payload)}, {"values", job.terms}},
                    .arguments = {{"limit", Value(job.terms->size)}}});
}

/// How many buckets of `width` bins the global bins may have room for.
std::uint64_t affordable_buckets(const Call& call, const ScatterAdd& job, std::uint64_t width) {
  const std::uint64_t moved =
      partition_bytes(call, job, std::min(divide_up(job.range.count, width), max_buckets(call)));
  if (moved > call.facts().max_allocation) return 0;
  return global_bins_budget(call, job, moved) / (8 * global_bin_words(job) * width);
}

}  // namespace

std::optional<BucketLayout> bucket_layout(const Call& call, const ScatterAdd& job) {
  constexpr std::uint64_t max_rounds = 8;
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  // Buckets never carry the global bins, but a term adds at most one digit to a limb, which lets twice as
  // many in.
  const bool has_length = n >= tuning.min_partition && n <= 2 * tuning.segment;
  if (call.path() == Path::cpu || !has_length || bins > INT32_MAX) return std::nullopt;
  BinRoom room = room_for(call, job);
  if (bins <= most_sliced_bins(call, room) || run_space_bytes(call, room) > room.local_bytes / 2)
    return std::nullopt;
  room.form = BinForm::plain;
  room.local_bytes -= run_space_bytes(call, room);

  // Buckets shrink until the global bins have room for them all, or for the groups and the shared buckets.
  const std::uint64_t groups = group_limit(call, room.kernel);
  const std::uint64_t wanted = groups + std::min(n / tuning.min_task, groups);
  std::uint64_t width = widest_bucket(call, room, bins);
  std::uint64_t affordable = affordable_buckets(call, job, width);
  while (affordable < std::min(wanted, divide_up(bins, width))) {
    const std::uint64_t narrower = std::bit_floor(width - 1);
    if (narrower < 64 || (affordable >= 2 && bins > narrower * max_buckets(call))) break;
    width = narrower;
    affordable = affordable_buckets(call, job, width);
  }
  const std::uint64_t all_buckets = divide_up(bins, width);
  const std::uint64_t rounds = divide_up(all_buckets, max_buckets(call));
  if (affordable < 2 || rounds > max_rounds) return std::nullopt;

  const std::uint64_t buckets = divide_up(all_buckets, rounds);
  const std::uint64_t length = task_length(call, n, groups, all_buckets);
  BucketLayout layout = {{width, length, length},
                         room.fitted_to(width),
                         buckets,
                         rounds > 1,
                         buckets,
                         std::nullopt,
                         call.path() == Path::nvidia && n <= tuning.max_one_launch_terms};
  if (buckets <= affordable) return layout;
  // No more than `shared` buckets can have over n / (shared + 1) terms.
  const std::uint64_t shared = std::min({n / length, groups, divide_up(affordable, 4)});
  layout.cuts.max_whole = std::max(length, n / (shared + 1));
  layout.groups = std::min(groups, affordable - shared);
  layout.global_buckets = *layout.groups + shared;
  return layout;
}

Buffer global_bins_for(Call& call, const ScatterAdd& job, const BucketLayout& layout) {
  return call.scratch(8 * global_bin_words(job) * layout.global_buckets * layout.cuts.bins, Contents::zeros);
}

void add_buckets(Call& call, const ScatterAdd& job, const BucketLayout& layout, const Partition& partition,
                 const Buffer& sums) {
  Program program = bins_program(call, job, layout.room);
  program.input("moved_index", node_of(partition.bins));
  program.input("moved_term", moved_terms(job, partition));
  program.define("IN_ONE_LAUNCH", layout.shares_launches);
  define_local_bins(program, layout.room, true, 1);
  program.define("BUCKET", layout.cuts.bins).define("SORTED_TILE", partition.shape.tile());
  program.define("LOOPS", layout.groups.has_value()).define("MAX_BUCKETS", max_buckets(call));
  const bool rounds_in_doubles = call.tuning().fast_doubles && job.result.type() == Scalar::f32;
  program.define("ROUNDS_IN_DOUBLES", rounds_in_doubles);
  if (rounds_in_doubles) program.define("REAL_SIZE", 8).file("platform/intervals.cl");
  program.file("bins/gpu/bucket_bins.cl");

  const std::uint64_t stride = layout.global_buckets * layout.cuts.bins;
  const auto groups = static_cast<std::uint32_t>(layout.groups.value_or(partition.max_tasks));
  const Buffer status = shared_status(call);
  const Buffer overflow = job.overflow_record(call);
  const auto launch = [&](const char* name, std::uint64_t count, const auto&... extra) {
    call.launch(program, name, count, partition.first_bin, partition.bin_count, partition.max_tasks, groups,
                Access::memory(partition.tasks), sums, stride, status, job.add, overflow, call.fault(),
                extra...);
  };
  const std::uint64_t finishers = group_limit(call, layout.room.kernel);
  launch("add_buckets", groups + (layout.shares_launches ? finishers : 0), job.index->size, job.range.base,
         Access::memory(partition.table), job.is_done);
  if (!layout.shares_launches) launch("finish_buckets", finishers);
}

void add_in_buckets(Call& call, const ScatterAdd& job, const BucketLayout& layout) {
  Partition partition = new_partition(call, job, layout, Payload::terms);
  const Buffer sums = global_bins_for(call, job, layout);
  for (std::uint64_t first = 0; first < job.range.count; first += layout.buckets * layout.cuts.bins) {
    fill_partition(call, job, layout, first, partition);
    add_buckets(call, job, layout, partition, sums);
  }
}

}  // namespace cltally::detail
