#include "ops/bins/scatter_add.hpp"

#include <algorithm>

#include "ops/bins/buckets.hpp"
#include "ops/bins/cached.hpp"
#include "ops/bins/direct.hpp"
#include "ops/bins/grouping.hpp"
#include "ops/bins/operands.hpp"
#include "ops/bins/short_runs.hpp"

namespace cltally::detail {

bool adds_in_doubles(const Call& call, const ScatterAdd& job) {
  const Type terms = job.terms ? job.terms->type : Scalar::u8;
  return call.facts().fp64 && !call.facts().flushes_subnormals && (terms.is_float() || terms.size() < 8);
}

void scatter_add(Call& call, const ScatterAdd& job) {
  if (suits_grouping(call, job)) {
    add_grouped(call, job, group_by_bin(call, job, row_split(call, job)));
    return;
  }
  ScatterAdd flat = flattened(job);
  if (const auto direct = direct_sum_layout(call, flat)) {
    add_directly(call, flat, *direct);
  } else if (const auto cached = cached_layout(call, flat)) {
    flat.is_done = try_short_runs(call, flat);
    add_cached(call, flat, *cached);
  } else if (const auto layout = bucket_layout(call, flat)) {
    flat.is_done = try_short_runs(call, flat);
    add_in_buckets(call, flat, *layout);
  } else {
    add_privatized(call, flat);
  }
}

ScatterAdd flattened(const ScatterAdd& job) {
  if (job.columns == 1) return job;
  ScatterAdd flat = job;
  flat.index = spread_node(job.index, job.range, job.columns);
  flat.range = {job.result.size(), 0};
  flat.columns = 1;
  flat.given.spread *= job.columns;
  return flat;
}

std::uint64_t global_bin_words(const ScatterAdd& job) {
  return job.is_exact() ? limb_count(job.terms ? job.terms->type : Type(Scalar::u8)) + 1 : 1;
}

std::uint64_t global_bins_budget(const Call& call, const ScatterAdd& job, std::uint64_t taken) {
  const std::uint64_t least = call.tuning().bins.min_scratch_bytes;
  const std::uint64_t bound = std::max(least, job.input_bytes / 2 * 5 + 20 * job.result.size());
  // The pool rounds sizes up by as much as an eighth.
  const std::uint64_t left = (bound - std::min(taken, bound)) / 9 * 8;
  return std::min({left, call.facts().max_allocation, call.facts().device.memory_bytes / 4});
}

Buffer shared_status(Call& call) { return call.scratch(64, Contents::zeros); }

Program index_program(const ScatterAdd& job, Shape shape) {
  Program program(shape);
  const bool is_as_given = job.given.index == job.index;
  if (!is_as_given) program.input("given", job.given.index);
  program.input("index", job.index).file("bins/report.cl", is_as_given ? "index" : "given");
  program.define("WIDE_BINS", job.index->type.size() == 8 || job.range.count > INT32_MAX);
  return program;
}

void add_sum_operands(Program& program, const ScatterAdd& job, bool has_double_bins) {
  program.input("term", job.terms_or_ones()).output("result", {job.result});
  program.define({{"EXACT", job.is_exact()},
                  {"DOUBLE_BINS", has_double_bins},
                  {"MEAN", job.mean.has_value()},
                  {"HAS_COUNTS", job.mean && job.mean->counts}});
  if (!job.mean) return;
  if (job.mean->counts) program.input("count", job.mean->counts);
  program.define("EMPTY_MEAN", std::to_string(job.mean->empty) + "ul");
}

}  // namespace cltally::detail
