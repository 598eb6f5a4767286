#include "ops/bins/sparse.hpp"

#include <algorithm>
#include <bit>

#include "core/support.hpp"
#include "ops/bins/local_bins.hpp"

namespace cltally::detail {
namespace {

/// The table is at most half full. A short call on a GPU lasts as long as its longest search, so there it is
/// emptier.
std::uint32_t claim_bits(const Call& call, std::uint64_t n) {
  const std::uint64_t roomy =
      call.path() == Path::cpu ? 0 : std::min(8 * n, call.tuning().bins.max_one_launch_terms);
  return std::bit_width(std::max({2 * n, roomy, std::uint64_t{16}}) - 1);
}

/// With room after them for the filters and the list of cpu/lone_terms.cl.
std::uint64_t claim_bytes(const Call& call, std::uint64_t n) {
  const std::uint64_t entries = std::uint64_t{1} << claim_bits(call, n);
  return 4 * (entries + n) + (call.path() == Path::cpu ? 2 * entries + 4 * n : 0);
}

}  // namespace

bool is_sparse(const ScatterAdd& job, std::uint64_t sparsity) {
  return job.index->size <= 1U << 29U && job.range.count / sparsity > job.index->size;
}

Claims claims_for(Call& call, std::uint64_t n) {
  return {call.scratch(claim_bytes(call, n), Contents::zeros), claim_bits(call, n)};
}

bool suits_sparse(const Call& call, const ScatterAdd& job) {
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bin_bytes = 8 * global_bin_words(job);
  // Few bins are as quickly visited, unless a CPU would do so.
  const bool has_few_bins = call.path() != Path::cpu && job.range.count <= usual_room(call, job).slots();
  if (job.mean || has_few_bins || !is_sparse(job, tuning.min_sparsity)) return false;
  return n * bin_bytes <= global_bins_budget(call, job, claim_bytes(call, n) / 8 * 9);
}

void add_sparsely(Call& call, const ScatterAdd& job) {
  const KernelTuning& kernel = call.tuning().bins.finish_bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  const BinRoom room = small_cache(call, job);
  Program program = bins_program(call, job, room);
  define_local_bins(program, room, false, 1);
  const Type type = job.result.type();
  const bool has_arithmetic =
      type == Scalar::f32 ? !call.facts().flushes_subnormals : type == Scalar::f64 && call.facts().fp64;
  const bool adds_natively = has_arithmetic && job.terms && job.terms->type == type;
  const bool is_short = n <= call.tuning().bins.max_one_launch_terms;
  const bool is_alone = is_short && call.path() == Path::cpu;
  const bool in_one_launch = is_short && call.path() != Path::portable;
  program.define("IN_ONE_LAUNCH", in_one_launch).define("IN_SEGMENTS", 0).define("FINISHES_GLOBAL_BINS", 0);
  program.define("ADDS_NATIVELY", adds_natively)
      .define("FILTERS", adds_natively && is_alone)
      .file("bins/sparse.cl");

  const Claims claims = claims_for(call, n);
  const Buffer sums = call.scratch(8 * global_bin_words(job) * n, Contents::zeros);
  const Buffer status = shared_status(call);
  const Buffer overflow = job.overflow_record(call);
  const std::uint64_t most = is_alone ? 1 : group_limit(call, kernel);
  const Chunks terms = split(call, n, kernel.group, most);
  const std::uint64_t clear_chunk = job.add ? 0 : round_up(divide_up(bins, most), 16 * kernel.group);
  const auto adders =
      static_cast<std::uint32_t>(std::max(terms.count, job.add ? 0 : divide_up(bins, clear_chunk)));
  const auto launch = [&](const char* name, std::uint64_t groups, const auto&... extra) {
    call.launch(program, name, groups, n, terms.length, bins, job.range.base, claims.words, claims.bits, sums,
                status, extra...);
  };
  if (in_one_launch) {
    launch("add_sparsely", is_alone ? 1 : adders + terms.count, clear_chunk, adders, job.add, overflow,
           job.given_sizes(), call.report(job.fault_kind()));
    return;
  }
  launch("add_sparsely", adders, clear_chunk, adders);
  launch("finish_sparsely", terms.count, job.add, overflow, job.given_sizes(), call.report(job.fault_kind()));
}

}  // namespace cltally::detail
