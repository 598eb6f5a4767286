#include "ops/bins/short_runs.hpp"

#include "ops/work.hpp"

namespace cltally::detail {

Buffer try_short_runs(Call& call, const ScatterAdd& job) {
  const BinsTuning& tuning = call.tuning().bins;
  const std::uint64_t n = job.index->size;
  const std::uint64_t bins = job.range.count;
  const bool is_float = job.result.type().is_float();
  // The other strategies spend their time on bins, so with fewer they are as quick.
  const bool is_worthwhile =
      n > tuning.max_cached_terms && bins > n / 2 && bins > tuning.max_one_launch_terms / 2;
  if (call.path() == Path::cpu || !is_worthwhile || job.mean || (is_float && !adds_in_doubles(call, job)))
    return nullptr;

  const KernelTuning& kernel = tuning.cached;
  Program program = index_program(job, {.group = static_cast<unsigned>(kernel.group),
                                        .registers = static_cast<unsigned>(kernel.registers)});
  add_sum_operands(program, job);
  if (is_float) program.file("bins/pairs.cl");
  program.file("bins/gpu/short_runs.cl");

  // No strategy that follows takes more than 2^30 terms.
  const auto length = static_cast<std::uint32_t>(n);
  const Buffer status = shared_status(call);
  Buffer is_done = call.scratch(sizeof(std::uint32_t));
  const std::uint64_t groups = split(call, n, 4 * kernel.group, group_limit(call, kernel)).count;
  call.launch(program, "survey_runs", groups, length, bins, job.range.base, status, job.add ? 0 : bins);
  call.launch(program, "add_runs", groups, length, job.range.base, status, is_done, job.add,
              job.overflow_record(call), call.fault());
  return is_done;
}

}  // namespace cltally::detail
