#include "ops/bins/direct.hpp"

#include <algorithm>
#include <bit>

#include "core/support.hpp"
#include "ops/bins/claims.hpp"

namespace cltally::detail {
namespace {

/// BLOCK in cpu/slots.cl, and a cache line.
constexpr std::uint64_t block = 64;

/// What an accumulator takes, in bytes.
struct Needs {
  std::uint64_t total;
  /// See cpu/double_sums.cl.
  std::uint64_t rest = 0;
  bool has_positions = false;
};

DirectLayout with_slots(const ScatterAdd& job, const Needs& needs, std::uint64_t owners, std::uint64_t room) {
  return {static_cast<std::uint32_t>(owners), static_cast<std::uint32_t>(room),
          block + room * (needs.total + needs.rest),
          needs.rest != 0 ? (job.index->size + 1) * residue_bytes : 0};
}

/// Only enough work pays for another work-item, and for a second launch.
std::uint64_t owners_for(const Call& call, std::uint64_t work, std::uint64_t least) {
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t paid = work / std::max(least, tuning.max_one_launch_terms);
  return std::clamp<std::uint64_t>(paid, 1, group_limit(call, tuning.bincount));
}

DirectLayout whole_layout(const Call& call, const ScatterAdd& job, const Needs& needs) {
  // One more slot takes the terms that belong in none.
  return with_slots(job, needs, owners_for(call, job.index->size, 4 * job.range.count),
                    round_up(job.range.count + 1, block));
}

DirectLayout layout_in_buckets(const Call& call, const ScatterAdd& job, const Needs& needs) {
  // A sort into more runs than this leaves a core's first cache.
  constexpr std::uint64_t usual_buckets = 256;
  constexpr std::uint64_t max_filtered = 1U << 24U;
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  const bool has_filter = job.add && needs.rest != 0 && job.terms && job.terms->type == job.result.type() &&
                          job.result.type().size() >= 4 && is_sparse(job, 4 * tuning.min_sparsity) &&
                          n != 0 && n <= std::min(tuning.max_one_launch_terms, max_filtered);
  const std::uint64_t widest = std::bit_floor(std::max(tuning.max_slot_bytes / 32 / needs.total, 8 * block));
  const std::uint64_t room = std::clamp(std::bit_ceil(bins / usual_buckets), widest / 8, widest);
  DirectLayout layout =
      with_slots(job, needs, has_filter ? 1 : owners_for(call, n + (job.add ? 0 : bins / 8), 0), room);
  layout.buckets = static_cast<std::uint32_t>(divide_up(bins, room));
  layout.tile = block * std::max<std::uint64_t>(tuning.max_one_launch_terms / 8 / block, layout.buckets);
  layout.table_bytes = 4 * (n / layout.tile + 1) * (layout.buckets + 3);
  const std::uint64_t term_bytes = job.terms ? round_up(job.terms->type.size(), 4) : 4;
  layout.moved_bytes = (n + 1) * (4 + term_bytes + (needs.has_positions ? 4 : 0));
  layout.filter_bytes = has_filter ? 8 * divide_up(n, block) + 12 * n : 0;
  return layout;
}

/// With as many of its work-items as the bound on scratch memory has room for.
std::optional<DirectLayout> affordable(const Call& call, const ScatterAdd& job, DirectLayout layout) {
  const std::uint64_t taken =
      layout.residue_bytes + layout.table_bytes + layout.moved_bytes + layout.filter_bytes;
  const std::uint64_t most = global_bins_budget(call, job, taken / 8 * 9) / layout.stride;
  if (most == 0 || taken > call.facts().max_allocation) return std::nullopt;
  layout.owners = static_cast<std::uint32_t>(std::min<std::uint64_t>(layout.owners, most));
  return layout;
}

std::optional<DirectLayout> layout_for(const Call& call, const ScatterAdd& job, const Needs& needs) {
  const BinsTuning& tuning = call.tuning().bins;
  if (call.path() != Path::cpu || job.index->size > INT32_MAX || job.range.count > INT32_MAX)
    return std::nullopt;
  const bool wants_buckets = job.range.count * needs.total > tuning.max_slot_bytes ||
                             (job.add && is_sparse(job, 3 * tuning.min_sparsity / 2));
  const auto in_buckets =
      wants_buckets ? affordable(call, job, layout_in_buckets(call, job, needs)) : std::nullopt;
  return in_buckets ? in_buckets : affordable(call, job, whole_layout(call, job, needs));
}

/// `program` has its operands and its accumulator.
void launch_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout, Program& program,
                     const std::array<std::uint64_t, 4>& rule) {
  constexpr std::uint32_t first_stage = 1;
  constexpr std::uint32_t second_stage = 2;
  const auto scratch = [&](std::uint64_t bytes) { return bytes != 0 ? call.scratch(bytes) : nullptr; };
  const std::uint64_t n = job.index->size;
  const Buffer slots = scratch(layout.owners * layout.stride);
  const Buffer residues = scratch(layout.residue_bytes);
  const Buffer overflow = job.overflow_record(call);
  const std::uint64_t finishers =
      std::max<std::uint64_t>(layout.owners, layout.buckets == 0 ? owners_for(call, job.range.count, 0) : 0);
  const auto run = [&](const char* name, const auto&... extra) {
    const auto launch = [&](std::uint64_t groups, std::uint32_t stages, FaultKind kind) {
      call.launch(program, name, groups, stages, n, job.range.count, job.range.base, slots, layout.room,
                  layout.stride, layout.owners, residues, rule, job.add, overflow, job.given_sizes(),
                  call.report(kind), extra...);
    };
    if (finishers > 1) launch(layout.owners, first_stage, FaultKind::none);
    launch(finishers, finishers > 1 ? second_stage : first_stage | second_stage, job.fault_kind());
  };

  program.define("HAS_RESIDUES", layout.residue_bytes != 0);
  if (layout.buckets == 0) {
    program.file("bins/cpu/direct.cl");
    return run("add_directly", round_up(divide_up(n, layout.owners), block));
  }
  program.define("FILTERS", layout.filter_bytes != 0).file("bins/cpu/buckets.cl");
  run("add_in_buckets", layout.buckets, layout.tile, scratch(layout.table_bytes), scratch(layout.moved_bytes),
      scratch(layout.filter_bytes));
}

}  // namespace

std::optional<DirectLayout> direct_sum_layout(const Call& call, const ScatterAdd& job) {
  if (job.index->size / call.tuning().bins.min_density >= job.range.count) return std::nullopt;
  const bool is_wide = job.terms && job.terms->type.size() == 8;
  const std::uint64_t total = is_wide ? 16 : 8;
  if (!job.result.type().is_float()) return layout_for(call, job, {total});
  if (!adds_in_doubles(call, job)) return std::nullopt;
  return layout_for(call, job, {.total = total + (job.mean ? 8 : 0), .rest = 24 - total});
}

std::optional<DirectLayout> direct_extreme_layout(const Call& call, const ScatterAdd& job,
                                                  const Extremes& sought) {
  const bool has_positions = sought.needs_positions(job.terms->type);
  const std::uint64_t rank_bytes = job.terms->type.size() == 8 ? 8 : 4;
  return layout_for(call, job,
                    {.total = rank_bytes * (has_positions ? 2 : 1), .has_positions = has_positions});
}

void add_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout) {
  Program program = index_program(job, {});
  add_sum_operands(program, job);
  program.define("HAS_POSITIONS", false);
  program.file(job.result.type().is_float() ? "bins/cpu/double_sums.cl" : "bins/rows/integer_sums.cl");
  launch_directly(call, job, layout, program, {});
}

void find_extremes_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout,
                            const Extremes& sought) {
  Program program = index_program(job, {});
  program.define("HAS_POSITIONS", add_extreme_operands(program, job, sought) != 0);
  program.file("bins/rows/extremes.cl", "term");
  launch_directly(call, job, layout, program, sought.rule(job.given.spread));
}

}  // namespace cltally::detail
