#include <algorithm>
#include <array>

#include "core/support.hpp"
#include "ops/fold/engines.hpp"

namespace cltally::detail {
namespace {

/// One group merges all the bands of a result.
constexpr std::uint64_t max_bands = 8192;

/// The most neighbouring results that a work-item has room for.
std::uint64_t widest_strip(const Pass& pass, const Axes& axes) {
  if (pass.call.path() != Path::cpu || axes.results == 1) return 1;
  if (!pass.fold.is_scan && !axes.is_across() && !axes.has_short_rows()) return 1;
  const std::uint64_t width = 2 * pass.call.tuning().block;
  return std::max<std::uint64_t>(pass.accumulator.is_light() ? width : width / 16, 2);
}

/// Where neighbouring results lie apart, each keeps a line of the cache in use.
std::uint64_t strip_width(const Pass& pass, const Axes& axes) {
  const bool are_apart = !axes.is_across() || (pass.fold.is_scan && axes.kept[0].out_step != 1);
  return std::min<std::uint64_t>(widest_strip(pass, axes),
                                 are_apart && !axes.has_short_rows() ? 16 : UINT64_MAX);
}

/// How many terms a CPU copies together at a time, if they lie apart or in short runs. See narrow_strip.cl.
std::uint64_t staged_terms(const Pass& pass, const Axes& axes) {
  constexpr std::uint64_t long_run = 64;
  const Type type = axes.terms->type;
  const bool are_apart =
      axes.folded[0].step != 1 || (axes.folded.size() > 1 && axes.folded[0].length < long_run);
  const bool can_copy = axes.terms->array && !type.is_struct() && type.lanes() == 1 && !pass.fold.is_scan;
  return pass.call.path() == Path::cpu && can_copy && are_apart && axes.length > 1 ? pass.call.tuning().block
                                                                                   : 0;
}

/// The fewest terms that are worth a task. A CPU's thread takes as long to wake as to add very many plain
/// ones.
std::uint64_t least_terms(const Pass& pass, const Axes& axes) {
  const Tuning& tuning = pass.call.tuning();
  const bool is_quick =
      pass.call.path() == Path::cpu && axes.terms->array && !pass.fold.is_scan && !pass.fold.is_operator();
  return std::max(tuning.min_chunk * (is_quick ? 16 : 1), tuning.block / 4);
}

std::uint64_t band_count(const Pass& pass, const Axes& axes, std::uint64_t strips, std::uint64_t work_items) {
  // A scan in bands reads its terms twice, and a wide band leaves much to merge.
  const bool is_costly = pass.fold.is_scan || strips < axes.results;
  const bool is_cpu = pass.call.path() == Path::cpu;
  const std::uint64_t units = pass.call.facts().device.compute_units;
  const std::uint64_t wanted = is_cpu && is_costly ? (pass.fold.is_scan ? 2 : 4) * units : work_items;
  if (2 * strips >= wanted) return 1;
  // A scan's result is as large as its input, so it may take more scratch.
  const std::uint64_t affordable =
      pass.affordable(axes.results * pass.accumulator.size, pass.fold.is_scan ? 16 : 8) *
      (pass.fold.is_scan ? 2 : 1);
  const std::uint64_t worthwhile = axes.length * (axes.results / strips) / least_terms(pass, axes);
  return std::max<std::uint64_t>(std::min({wanted / strips, worthwhile, max_bands, affordable}), 1);
}

/// Whether a GPU's work-item takes all the terms of a strip at once.
bool is_short(const Pass& pass, const Axes& axes) {
  return pass.call.path() != Path::cpu && pass.accumulator.is_light() && axes.length <= 8;
}

unsigned rows_at_a_time(const Pass& pass, const Axes& axes) {
  if (!pass.accumulator.is_light()) return 1;
  if (pass.call.path() == Path::cpu) return pass.fold.is_scan || axes.length <= 4 ? 4 : 8;
  if (is_short(pass, axes)) return axes.length <= 4 ? 4 : 8;
  return static_cast<unsigned>(std::min<std::uint64_t>(pass.call.tuning().strips.rows, 32));
}

/// For a launch, where `groups` fill the device. A work-item should have enough to do, and a launch that is
/// usually idle should be small.
std::uint64_t most_groups(const Pass& pass, const Axes& axes, std::uint64_t groups,
                          std::uint64_t stage_bytes) {
  const Call& call = pass.call;
  if (call.path() != Path::cpu) return pass.redoes ? groups : (is_short(pass, axes) ? 4 * groups : 1U << 22U);
  if (stage_bytes != 0)
    groups = std::min(groups, pass.affordable(stage_bytes, call.facts().device.compute_units));
  return std::min(groups,
                  divide_up(axes.results * std::max<std::uint64_t>(axes.length, 1), call.tuning().min_chunk));
}

}  // namespace

void fold_in_strips(const Pass& pass, const Axes& axes) {
  Call& call = pass.call;
  const bool is_cpu = call.path() == Path::cpu;
  const std::uint64_t width = strip_width(pass, axes);
  const std::uint64_t staged = width == 1 ? staged_terms(pass, axes) : 0;
  const bool adds_runs = is_cpu && width == 1 && (axes.folded[0].step == 1 || staged != 0);
  const KernelTuning& tuning = call.tuning().strips;
  Shape shape = shape_for(call, tuning, axes.terms->widest(), stretch_scan_need(pass, 0));
  shape.packet = adds_runs ? shape.packet : 1;
  shape.rows = adds_runs ? 1 : rows_at_a_time(pass, axes);

  const std::uint64_t row_strips = divide_up(axes.kept[0].length, width);
  const std::uint64_t strips = axes.results / axes.kept[0].length * row_strips;
  const std::uint64_t groups =
      group_limit(call, !is_cpu || axes.is_across() || pass.fold.is_scan ? tuning : reduce_tuning(pass));
  const std::uint64_t band_length =
      round_up(std::max<std::uint64_t>(
                   divide_up(axes.length, band_count(pass, axes, strips, groups * shape.group)), 1),
               32);
  const std::uint64_t bands = std::max<std::uint64_t>(divide_up(axes.length, band_length), 1);
  const Buffer totals = bands > 1 ? call.scratch(bands * axes.results * pass.accumulator.size) : nullptr;

  Program program = pass.program(shape, axes.terms);
  axes.define_ranks(program);
  const bool ends_early = adds_runs && pass.accumulator.kind == Accumulator::Kind::position;
  const bool shares_end = ends_early && bands > 1 && axes.results == 1;
  const Buffer doubts = shares_end ? call.scratch(2 * sizeof(std::uint32_t), Contents::zeros) : pass.doubts;
  program.define({{"STRIP", widest_strip(pass, axes)},
                  // Two vectors at a time hide each other's long chains of additions.
                  {"LANES", width >= 32 && axes.kept[0].length >= 32 ? 16U : 8U},
                  {"IS_SHORT", is_short(pass, axes)},
                  {"STAGED", staged},
                  {"ADDS_RUNS", adds_runs},
                  {"ENDS_EARLY", ends_early},
                  {"PREFIX_WORDS", prefix_size(pass, 0) / 4},
                  {"TAIL_WORDS", 0},
                  {"COUNTS_TAILS", false}});
  program.file("fold/strips.cl");

  const std::vector<std::uint64_t> places = axes.words();
  const std::array<std::uint64_t, 5> grid = {width, row_strips, strips, bands, band_length};
  const std::uint64_t stage_bytes = staged * axes.terms->type.size();
  const std::uint64_t most = most_groups(pass, axes, groups, stage_bytes);
  const Buffer stages = staged != 0 ? call.scratch(most * stage_bytes) : nullptr;
  const auto launch = [&](const char* kernel, std::uint64_t count, bool writes = true) {
    call.launch(program, kernel, count, Words(places), Words(grid), doubts, totals, stages, writes);
  };
  const auto groups_for = [&](std::uint64_t tasks) { return std::min(divide_up(tasks, shape.group), most); };

  const std::uint64_t reduced = pass.fold.is_scan ? bands - 1 : bands;
  if (reduced != 0) launch("fold_strips", groups_for(reduced * strips));
  if (bands > 1) launch("merge_bands", std::min(axes.results, is_cpu || pass.redoes ? most : axes.results));
  if (!pass.fold.is_scan) return;
  if (pass.tries_first()) launch("scan_strips", groups_for(bands * strips), false);
  launch("scan_strips", groups_for(bands * strips));
  if (pass.redoes && bands > 1) launch("clear_doubts", groups_for(divide_up(axes.results, 32)));
}

}  // namespace cltally::detail
