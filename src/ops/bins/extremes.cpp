#include "ops/bins/extremes.hpp"

#include <algorithm>
#include <bit>

#include "ops/bins/claims.hpp"
#include "ops/bins/direct.hpp"
#include "ops/bins/grouping.hpp"

namespace cltally::detail {
namespace {

/// For a job of one column. See extremes.cl.
void raise_words(Call& call, const ScatterAdd& job, const Extremes& sought) {
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const bool has_claims = job.add && is_sparse(job, 4 * tuning.min_sparsity);
  // A claim is a chain of slow steps, so those are spread over more work-items.
  const KernelTuning& kernel = has_claims ? tuning.finish_bins : tuning.bincount;
  Shape shape = shape_for(call, kernel, std::max(job.index->widest(), job.terms->widest()));
  shape.packet = std::min(shape.packet, has_claims ? 1U : 4U);
  Program program = index_program(job, shape);
  const std::uint32_t words =
      add_extreme_operands(program, job, sought) + (job.terms->type.size() == 8 ? 2 : 1);
  const std::uint64_t slots = std::bit_floor(call.tuning().local_bytes / 8);
  const std::uint64_t stride = has_claims ? n : job.range.count;
  const bool in_one_launch = call.path() == Path::nvidia && stride <= tuning.max_one_launch_terms / 4;
  program.define("SPARSE", has_claims)
      .define("SLOTS", has_claims ? slots / 8 : slots)
      .define("IN_ONE_LAUNCH", in_one_launch)
      .file("bins/extremes.cl", "term");

  const Claims claims = has_claims ? claims_for(call, n) : Claims{};
  const Buffer best = call.scratch(4 * stride * words, Contents::zeros);
  const Buffer status = shared_status(call);
  const Chunks chunks = split(call, n, shape, kernel);
  const Chunks parts =
      split(call, stride, shape.group, group_limit(call, in_one_launch ? kernel : tuning.finish_bins));
  const auto launch = [&](const char* name, std::uint64_t groups, const auto&... extra) {
    call.launch(program, name, groups, n, job.range.count, job.range.base, claims.words, claims.bits, best,
                status, extra...);
  };
  const auto finish = [&](const char* name, std::uint64_t earlier_groups, const auto&... raising) {
    launch(name, earlier_groups + parts.count, raising..., parts.length, sought.rule(job.given.spread),
           job.add, job.given_sizes(), call.report(job.fault_kind()));
  };
  if (in_one_launch) {
    finish("find_extremes", words * chunks.count, chunks.length, static_cast<std::uint32_t>(chunks.count));
    return;
  }
  for (std::uint32_t pass = 0; pass < words; ++pass) launch("raise_words", chunks.count, chunks.length, pass);
  finish("finish_extremes", 0);
}

}  // namespace

std::uint32_t add_extreme_operands(Program& program, const ScatterAdd& job, const Extremes& sought) {
  const std::uint32_t words =
      sought.needs_positions(job.terms->type) ? (job.index->size >= UINT32_MAX ? 2 : 1) : 0;
  program.input("term", job.terms).output("result", {job.result}).define("POSITION_WORDS", words);
  program.define("SEEK_LOWEST", sought.seeks_lowest).define("ZEROS_TIE", sought.finds_position);
  program.define("INCLUDE_SELF", sought.include_self);
  return words;
}

void scatter_extremes(Call& call, const ScatterAdd& job, const Extremes& sought) {
  if (!suits_grouping(call, job)) {
    const ScatterAdd flat = flattened(job);
    const auto direct = direct_extreme_layout(call, flat, sought);
    direct ? find_extremes_directly(call, flat, *direct, sought) : raise_words(call, flat, sought);
    return;
  }
  // One work-item compares a long bin's pieces, so they should be no more than a few times their length.
  RowSplit split = row_split(call, job);
  while (std::uint64_t{split.piece_length} * split.piece_length * 16 < job.index->size)
    split.piece_length *= 2;
  find_grouped_extremes(call, job, group_by_bin(call, job, split), sought);
}

}  // namespace cltally::detail
