#include "ops/bins/cached.hpp"

#include <algorithm>

#include "core/support.hpp"
#include "ops/bins/buckets.hpp"
#include "ops/bins/claims.hpp"

namespace cltally::detail {
namespace {

/// Enough for the commonest bins of a skewed input, and quick to clear.
BinRoom small_cache(const Call& call, const ScatterAdd& job) {
  BinRoom room = usual_room(call, job);
  room.local_bytes = std::min<std::uint64_t>(room.local_bytes / 4 * 3, 16U << 10U);
  room.form = BinForm::cached;
  return room;
}

}  // namespace

std::optional<CachedLayout> cached_layout(const Call& call, const ScatterAdd& job) {
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  const bool is_cpu = call.path() == Path::cpu;
  if ((!is_cpu && bins <= usual_room(call, job).slots()) || n > tuning.segment) return std::nullopt;

  const bool in_doubles =
      !is_cpu && job.result.type().is_float() && adds_in_doubles(call, job) && call.facts().int64_atomics;
  const Chunks terms = split(call, n, tuning.cached.group, group_limit(call, tuning.cached));
  // A slot of the cache leaves at most one more residue than it has terms, and is used from a bin's second.
  const std::uint64_t residues =
      in_doubles ? terms.length + std::min(terms.length / 2, small_cache(call, job).slots()) : 0;
  const auto fitted = [&](bool has_claims) -> std::optional<CachedLayout> {
    const std::uint64_t bytes = (has_claims ? n : bins) * 8 * (in_doubles ? 3 : global_bin_words(job));
    const std::uint64_t taken =
        terms.count * residues * residue_bytes + (has_claims ? claim_bytes(call, n) : 0);
    if (taken > call.facts().max_allocation || bytes >= global_bins_budget(call, job, taken / 8 * 9))
      return std::nullopt;
    return CachedLayout{has_claims, in_doubles, terms, residues, bytes};
  };
  // Claims make several random accesses for each term, so buckets are quicker until bins are far more.
  const bool has_buckets = !job.has_wide_terms() && bucket_layout(call, job);
  if (const auto sparse =
          is_sparse(job, tuning.min_sparsity * (has_buckets ? 3 : 1)) ? fitted(true) : std::nullopt)
    return sparse;
  // A short input would spend longer on clearing and emptying many local bins than on adding to them.
  const bool is_short = n <= tuning.max_cached_terms;
  // Buckets need limbs, and those of doubles are so large that many bins would leave them narrow.
  const bool is_wide = job.has_wide_terms() && bins > n / 8;
  const bool spares_partition = in_doubles && n <= tuning.max_double_terms * (is_wide ? 2 : 1);
  if (is_cpu || (!is_short && (!spares_partition || bins <= most_sliced_bins(call, room_for(call, job)))))
    return std::nullopt;
  const auto dense = fitted(false);
  return dense || has_buckets || !is_sparse(job, 1) ? dense : fitted(true);
}

void add_cached(Call& call, const ScatterAdd& job, const CachedLayout& layout) {
  const KernelTuning& kernel = call.tuning().bins.cached;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  const bool in_one_launch = call.path() == Path::nvidia;
  Program program = index_program(job, {.group = static_cast<unsigned>(kernel.group),
                                        .registers = static_cast<unsigned>(kernel.registers)});
  add_sum_operands(program, job, layout.in_doubles);
  define_local_bins(program, small_cache(call, job), false, 1);
  program.define({{"SPARSE", layout.has_claims},
                  {"IN_ONE_LAUNCH", in_one_launch},
                  {"IN_SEGMENTS", 0},
                  {"FINISHES_GLOBAL_BINS", 0}});
  if (layout.in_doubles) program.file("bins/pairs.cl");
  program.file("bins/cached.cl");

  const Claims claims = layout.has_claims ? claims_for(call, n) : Claims{};
  const Buffer sums = call.scratch(layout.bin_bytes, Contents::zeros);
  const Buffer residues =
      layout.in_doubles ? call.scratch(layout.terms.count * layout.residues * residue_bytes) : nullptr;
  const Buffer status = shared_status(call);
  const Buffer overflow = job.overflow_record(call);
  const std::uint64_t most = group_limit(call, kernel);
  const bool clears = layout.has_claims && !job.add;
  const std::uint64_t clear_chunk = clears ? round_up(divide_up(bins, most), 16 * kernel.group) : 0;
  const auto adders =
      static_cast<std::uint32_t>(std::max(layout.terms.count, clears ? divide_up(bins, clear_chunk) : 0));
  const Chunks parts = split(call, layout.has_claims ? n : bins, kernel.group, most);
  const auto launch = [&](const char* name, std::uint64_t groups, const auto&... extra) {
    call.launch(program, name, groups, n, bins, job.range.base, claims.words, claims.bits, sums, residues,
                status, std::array{layout.terms.length, clear_chunk, layout.residues, parts.length},
                job.is_done, extra...);
  };
  if (in_one_launch) {
    launch("add_cached", adders + parts.count, adders, job.add, overflow, job.given_sizes(),
           call.report(job.fault_kind()));
    return;
  }
  launch("add_cached", adders, adders);
  launch("finish_cached", parts.count, job.add, overflow, job.given_sizes(), call.report(job.fault_kind()));
}

}  // namespace cltally::detail
