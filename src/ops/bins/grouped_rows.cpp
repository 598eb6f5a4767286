// The second half of the strategy in grouping.hpp: reducing each task's rows.
#include <algorithm>
#include <bit>

#include "core/support.hpp"
#include "ops/bins/grouping.hpp"
#include "ops/bins/local_bins.hpp"

namespace cltally::detail {
namespace {

/// A CPU takes rows of one column in packets of neighbouring entries.
bool runs_along_entries(const Call& call, const ScatterAdd& job) {
  return call.path() == Path::cpu && job.columns == 1;
}

Shape rows_shape(const Call& call, const ScatterAdd& job) {
  const KernelTuning& kernel = call.tuning().bins.grouped_rows;
  const std::size_t size = job.terms->type.size();
  const unsigned widest = call.path() == Path::cpu ? 8 : (size == 8 ? 2 : 4);
  const unsigned packet = job.columns > 1 || runs_along_entries(call, job) ? widest : 1;
  // Narrow packets need more of them on their way at once.
  const std::uint64_t rows = runs_along_entries(call, job) ? 1 : kernel.rows * (packet * size <= 8 ? 2 : 1);
  return {static_cast<unsigned>(kernel.group), packet,
          static_cast<unsigned>(std::min<std::uint64_t>(rows, 32 / packet)),
          static_cast<unsigned>(kernel.registers)};
}

std::uint64_t least_piece(const Call& call, const ScatterAdd& job) {
  return call.tuning().bins.min_piece * (job.terms->type == Scalar::f64 ? 2 : 1);
}

/// `program` has its operands and its accumulator. `pieces` is where those of the long bins meet.
void reduce_rows(Call& call, const ScatterAdd& job, const Grouping& grouping, Program& program,
                 const Buffer& pieces, const std::array<std::uint64_t, 4>& rule) {
  const Shape shape = program.shape();
  program.input("order", grouping.order)
      .define("TEAM", grouping.split.team)
      .define("SCALARS", job.columns == 1);
  const bool in_one_launch =
      call.path() == Path::nvidia && shape.group > 1 &&
      job.terms->size * (job.columns == 1 ? 4 : 1) <= 4 * call.tuning().bins.max_one_launch_terms;
  program.define("IN_ONE_LAUNCH", in_one_launch);
  program.define("ALONG_ENTRIES", runs_along_entries(call, job));
  program.define("WHOLE_PACKETS", job.columns == 1 || job.columns % shape.packet == 0)
      .file("bins/rows/reduce.cl");

  const std::uint64_t packets = divide_up(job.columns, shape.packet);
  const std::uint64_t work = grouping.tasks.size() * packets * grouping.split.team;
  const std::uint64_t most_groups = group_limit(call, call.tuning().bins.grouped_rows);
  const std::uint64_t chunk =
      shape.group == 1 ? std::max<std::uint64_t>(divide_up(work, most_groups), 1) : shape.group;
  const std::uint64_t long_cells = grouping.max_long_bins * job.columns;
  const Buffer status = long_cells != 0 ? shared_status(call) : nullptr;
  const Buffer overflow = job.overflow_record(call);
  const auto launch = [&](const char* name, std::uint64_t groups, const auto&... extra) {
    call.launch(program, name, groups, job.columns, grouping.split.piece_length,
                Access::memory(grouping.long_bins), pieces, long_cells, status, rule, job.add, overflow,
                call.fault(), extra...);
  };
  const std::uint64_t finishers = std::min(divide_up(long_cells, shape.group), most_groups / 2 + 1);
  launch("reduce_rows", divide_up(work, chunk) + (in_one_launch ? finishers : 0), work, chunk, packets,
         reciprocal_of(packets), grouping.max_pieces, Access::memory(grouping.tasks));
  if (!in_one_launch && finishers != 0) launch("finish_long_bins", finishers);
}

}  // namespace

bool suits_grouping(const Call& call, const ScatterAdd& job) {
  const BinsTuning& tuning = call.tuning().bins;
  if (!job.terms || job.columns < 2 || job.columns * job.terms->type.size() < tuning.min_row_bytes)
    return false;
  if (job.terms->size < tuning.min_grouped || !can_group(job.index->size, job.range.count)) return false;
  // A mean of grouped rows divides by their number.
  if (job.mean && job.terms->may_have_absent()) return false;
  const std::uint64_t long_bins = std::min(job.index->size / least_piece(call, job), job.range.count);
  const bool fits = 8 * global_bin_words(job) * long_bins * job.columns <= call.facts().max_allocation;
  return fits && job.result.size() > usual_room(call, job).slots();
}

RowSplit row_split(const Call& call, const ScatterAdd& job) {
  const BinsTuning& tuning = call.tuning().bins;
  const Shape shape = rows_shape(call, job);
  const std::uint64_t n = job.index->size;
  const std::uint64_t work_items = group_limit(call, tuning.grouped_rows) * shape.group;
  const std::uint64_t even = n * divide_up(job.columns, shape.packet) / work_items;
  const std::uint64_t piece =
      std::bit_ceil(std::max(std::min(even, tuning.max_piece), least_piece(call, job)));

  std::uint64_t team = 1;
  if (job.columns == 1 && (!job.result.type().is_float() || adds_in_doubles(call, job))) {
    // Short inputs get larger teams, to fill the device.
    const std::uint64_t share =
        std::clamp<std::uint64_t>(even, std::min<std::uint64_t>(2, tuning.team_share), tuning.team_share);
    const std::uint64_t average = n / std::max<std::uint64_t>(job.range.count, 1);
    team = std::bit_floor(std::clamp<std::uint64_t>(average / share, 1, std::min(shape.group, 32U)));
  }
  const std::uint64_t at_once = runs_along_entries(call, job) ? shape.packet : team;
  // The bound in rows/float_sums.cl loosens with the terms in a task.
  constexpr std::uint64_t longest = 4096;
  return {static_cast<std::uint32_t>(team), static_cast<std::uint32_t>(std::min(piece * at_once, longest))};
}

void add_grouped(Call& call, const ScatterAdd& job, const Grouping& grouping) {
  Program program(rows_shape(call, job));
  add_sum_operands(program, job);
  const std::uint64_t long_cells = grouping.max_long_bins * job.columns;
  program.define("WIDE_BINS", long_cells > INT32_MAX);
  if (job.result.type().is_float()) {
    const bool has_doubles = job.terms->type == Scalar::f64 || job.result.type() == Scalar::f64;
    program.define("IN_DOUBLES", adds_in_doubles(call, job));
    program.define("PAIRS", job.terms->type.is_float() && (has_doubles || job.columns == 1));
  }
  program.file(job.result.type().is_float() ? "bins/rows/float_sums.cl" : "bins/rows/integer_sums.cl");
  const std::uint64_t bytes = 8 * global_bin_words(job) * long_cells;
  reduce_rows(call, job, grouping, program, bytes != 0 ? call.scratch(bytes, Contents::zeros) : nullptr, {});
}

void find_grouped_extremes(Call& call, const ScatterAdd& job, const Grouping& grouping,
                           const Extremes& sought) {
  Program program(rows_shape(call, job));
  add_extreme_operands(program, job, sought);
  program.file("bins/rows/extremes.cl", "term");
  const std::uint64_t total_size = job.terms->type.size() == 8 ? 16 : 8;
  const Buffer pieces = call.scratch(total_size * grouping.max_pieces * job.columns);
  reduce_rows(call, job, grouping, program, pieces, sought.rule(1));
}

}  // namespace cltally::detail
