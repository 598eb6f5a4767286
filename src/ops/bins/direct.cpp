#include "ops/bins/direct.hpp"

#include <algorithm>

#include "core/support.hpp"
#include "ops/bins/claims.hpp"

namespace cltally::detail {
namespace {

/// BLOCK in cpu/direct.cl, and a cache line.
constexpr std::uint64_t block = 64;

std::optional<DirectLayout> layout_for(const Call& call, const ScatterAdd& job, std::uint64_t slot_bytes,
                                       std::uint64_t term_bytes) {
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  if (call.path() != Path::cpu || n > INT32_MAX || bins > INT32_MAX) return std::nullopt;

  // The filters should stay in the cache.
  const bool may_filter = job.add && term_bytes != 0 && job.terms && job.terms->type == job.result.type() &&
                          job.result.type().size() >= 4 && n >= 16 && n <= tuning.max_one_launch_terms &&
                          is_sparse(job, 4 * tuning.min_sparsity);
  const auto fitted = [&](bool sparse) -> std::optional<DirectLayout> {
    const bool has_filters = sparse && may_filter;
    const std::uint64_t slots = sparse ? n : bins;
    const std::uint64_t stride = block + round_up(slots + 1, block) * slot_bytes;
    const std::uint64_t claims = sparse ? n * (2 * job.result.type().size() + (has_filters ? 12 : 0)) : 0;
    const std::uint64_t residues = (n + block) * term_bytes;
    const std::uint64_t affordable = global_bins_budget(call, job, (claims + residues) / 8 * 9) / stride;
    if (affordable == 0 || std::max(claims, residues) > call.facts().max_allocation) return std::nullopt;
    // Only enough terms pay for more slots to clear and merge, and for a second launch.
    const std::uint64_t paid = sparse ? 1 : n / std::max(bins, tuning.max_one_launch_terms / 2);
    const std::uint64_t owners =
        std::clamp<std::uint64_t>(paid, 1, std::min(affordable, group_limit(call, tuning.bincount)));
    return DirectLayout{
        sparse, has_filters, static_cast<std::uint32_t>(owners), static_cast<std::uint32_t>(slots), stride,
        claims, residues};
  };
  // Slots that stay in the cache are quick to clear and finish.
  const bool wants_claims =
      is_sparse(job, tuning.min_sparsity * (bins <= 8 * tuning.max_one_launch_terms ? 3 : 1));
  if (const auto dense = wants_claims ? std::nullopt : fitted(false)) return dense;
  // An element of the result must be able to hold the number of a slot.
  if (job.result.type().size() >= 4) return fitted(true);
  return job.add && is_sparse(job, 16 * tuning.min_sparsity) ? std::nullopt : fitted(false);
}

/// `program` has its operands and its accumulator.
void launch_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout, Program& program,
                     const std::array<std::uint64_t, 4>& rule) {
  const BinsTuning& tuning = call.tuning().bins;
  const bool in_one_launch = layout.owners == 1 && layout.slots <= tuning.max_one_launch_terms;
  program.define({{"SPARSE", layout.is_sparse},
                  {"FILTERS", layout.has_filters},
                  {"IN_ONE_LAUNCH", in_one_launch},
                  {"HAS_RESIDUES", layout.residue_bytes != 0}});
  program.file("bins/cpu/direct.cl");
  const Buffer slots = call.scratch(layout.owners * layout.stride);
  const Buffer claims = layout.claim_bytes != 0 ? call.scratch(layout.claim_bytes) : nullptr;
  const Buffer residues = layout.residue_bytes != 0 ? call.scratch(layout.residue_bytes) : nullptr;
  const Buffer overflow = job.overflow_record(call);
  const std::uint64_t n = job.index->size;
  const auto launch = [&](const char* name, std::uint64_t groups, FaultKind kind) {
    call.launch(program, name, groups, n, round_up(divide_up(n, layout.owners), block), job.range.count,
                job.range.base, slots, layout.slots, layout.stride, claims, residues, layout.owners, rule,
                job.add, overflow, job.given_sizes(), call.report(kind));
  };
  launch("add_directly", layout.owners, in_one_launch ? job.fault_kind() : FaultKind::none);
  if (!in_one_launch) launch("finish_directly", group_limit(call, tuning.bincount), job.fault_kind());
}

}  // namespace

std::optional<DirectLayout> direct_sum_layout(const Call& call, const ScatterAdd& job) {
  if (job.index->size / call.tuning().bins.min_density >= job.range.count) return std::nullopt;
  const bool is_wide = job.terms && job.terms->type.size() == 8;
  if (!job.result.type().is_float()) return layout_for(call, job, is_wide ? 16 : 8, 0);
  // See cpu/double_sums.cl.
  return adds_in_doubles(call, job) ? layout_for(call, job, job.mean ? 28 : 20, residue_bytes) : std::nullopt;
}

std::optional<DirectLayout> direct_extreme_layout(const Call& call, const ScatterAdd& job,
                                                  const Extremes& sought) {
  const Type type = job.terms->type;
  const std::uint64_t rank_bytes = type.size() == 8 ? 8 : 4;
  return layout_for(call, job, sought.needs_positions(type) ? 2 * rank_bytes : rank_bytes, 0);
}

void add_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout) {
  Program program = index_program(job, {});
  add_sum_operands(program, job);
  program.file(job.result.type().is_float() ? "bins/cpu/double_sums.cl" : "bins/rows/integer_sums.cl");
  launch_directly(call, job, layout, program, {});
}

void find_extremes_directly(Call& call, const ScatterAdd& job, const DirectLayout& layout,
                            const Extremes& sought) {
  Program program = index_program(job, {});
  add_extreme_operands(program, job, sought);
  program.file("bins/rows/extremes.cl", "term");
  launch_directly(call, job, layout, program, sought.rule(job.given.spread));
}

}  // namespace cltally::detail
