// The launches of a fold.
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/support.hpp"
#include "ops/fold_program.hpp"
#include "ops/work.hpp"
#include "tuning/fold_tuning.hpp"

namespace cltally::detail {
namespace {

/// One lane of a fold with one monoid.
class Launcher {
 public:
  Launcher(Call& call, const Fold& fold, FoldProgram program, Buffer ranges)
      : call_(call),
        fold_(fold),
        plan_(std::move(program)),
        tuning_(fold_tuning(call.tuning(), call.path())),
        n_(fold.terms->size),
        tiles_(std::max<std::uint64_t>(divide_up(n_, shape().tile()), 1)),
        ranges_(std::move(ranges)) {}

  void find_range() {
    const Chunks chunks = split(call_, n_, shape(), tuning_.chunks);
    call_.launch(plan_.program, "find_range", chunks.count, n_, chunks.length, ranges_, turn(ranges_));
  }

  void survey_offsets() {
    if (plan_.engine == Engine::one_pass || plan_.engine == Engine::two_passes)
      firsts_ = call_.scratch((tiles_ + 1) * sizeof(std::uint64_t));
    // Rows need no check, and are empty only if all are.
    const std::uint64_t checked = fold_.length.value_or(0) == 0 ? fold_.slots + 1 : 0;
    if (checked == 0 && !firsts_) return;
    const Chunks chunks = split(call_, checked, shape().tile(), group_limit(call_, tuning_.chunks));
    const std::uint64_t searchers = firsts_ ? divide_up(tiles_ + 1, shape().group) : 0;
    const Buffer statuses = fold_.length ? nullptr : status_pair(call_);
    call_.launch(plan_.program, "survey_offsets", std::max(chunks.count, searchers), n_, fold_.slots, checked,
                 chunks.length, tiles_, firsts_, statuses, turn(statuses));
    if (!statuses) return;
    call_.launch(plan_.program, "report_offsets", 1, n_, fold_.slots, statuses, turn(statuses),
                 call_.report(FaultKind::offset));
  }

  void run() {
    if (plan_.engine == Engine::one_pass) {
      in_one_pass();
    } else if (plan_.engine == Engine::in_turn) {
      in_turn();
    } else if (plan_.engine == Engine::warps) {
      by_warps();
    } else if (plan_.engine == Engine::columns) {
      in_bands();
    } else {
      in_chunks();
    }
  }

 private:
  [[nodiscard]] const Shape& shape() const { return plan_.program.shape(); }
  static std::uint32_t turn(const Buffer& pair) { return pair ? pair->uses() % 2 : 0; }

  /// Passes FOLD_PARAMETERS first.
  template <class... Arguments>
  void launch(const char* kernel, std::uint64_t groups, const Arguments&... extra) {
    const auto length_bits = static_cast<std::uint32_t>(std::bit_width(fold_.length.value_or(n_)));
    call_.launch(plan_.program, kernel, groups, n_, fold_.slots, fold_.exclusive, ranges_, turn(ranges_),
                 length_bits, extra...);
  }

  void in_one_pass() {
    const Buffer board = look_back_board(call_, tiles_, plan_.carry_size);
    const std::uint32_t ahead = prefetch_distance(call_, *fold_.terms) / (fold_.cuts == Cuts::keys ? 2 : 1);
    launch("fold_tiles", tiles_, firsts_, board, board->uses(), ahead);
  }

  void by_warps() {
    const std::uint64_t warps_per_group = shape().group / 32;
    const std::uint64_t cost = std::max<std::uint64_t>(n_ + tuning_.segment_cost * fold_.slots, 1);
    const Chunks shares =
        split(call_, cost, tuning_.segment_cost, group_limit(call_, tuning_.chunks) * warps_per_group);
    const std::uint64_t groups = divide_up(shares.count, warps_per_group);
    const Buffer ends = call_.scratch(groups * warps_per_group * plan_.carry_size);
    launch("fold_shares", groups, shares.length, ends);
    launch("join_shares", groups, shares.length, ends);
  }

  void in_turn() {
    const std::uint64_t walkers = call_.facts().device.compute_units * tuning_.walkers_per_unit;
    const Chunks chunks = split(call_, n_, tuning_.min_walk, walkers);
    const Buffer carries = call_.scratch(chunks.count * plan_.carry_size);
    const Buffer posted = call_.scratch(chunks.count * sizeof(std::uint64_t), Contents::stamped);
    launch("fold_in_turn", chunks.count, chunks.length, carries, posted, posted->uses());
  }

  void in_chunks() {
    const bool is_serial = plan_.engine == Engine::serial;
    const bool reduces_whole = fold_.cuts == Cuts::none && !fold_.is_scan;
    // The serial engine scans its first chunk while it folds the others. On a CPU, one chunk more than there
    // are cores then keeps them all busy in both passes.
    const bool starts_early = is_serial && fold_.cuts == Cuts::none && fold_.is_scan;
    const std::uint64_t units = call_.facts().device.compute_units;
    const std::uint64_t walkers =
        starts_early && call_.path() == Path::cpu ? units + 1 : units * tuning_.walkers_per_unit;
    const Chunks chunks =
        is_serial ? split(call_, n_, tuning_.min_walk, walkers) : split(call_, n_, shape(), tuning_.chunks);
    const auto folded = static_cast<std::uint32_t>(
        reduces_whole ? chunks.count : std::max<std::uint64_t>(chunks.count - 1, starts_early ? 1 : 0));
    const std::uint64_t emitted = reduces_whole ? 0 : chunks.count - (starts_early ? 1 : 0);
    const Buffer carries = call_.scratch((folded + 1) * plan_.carry_size);
    if (folded != 0) launch("fold_chunks", folded, chunks.length, firsts_, carries);
    if (folded != 0 && (reduces_whole || emitted != 0)) launch("carry_chunks", 1, folded, carries);
    if (emitted != 0) launch("emit_chunks", emitted, chunks.length, firsts_, carries);
  }

  void in_bands() {
    const std::uint64_t columns = fold_.slots;
    const std::uint64_t rows = n_ / columns;
    const std::uint64_t strips = divide_up(columns, plan_.strip);
    // One work-item goes through all the bands of a column, so there should be no more of them than each has
    // rows. Their totals stay small beside the input.
    const std::uint64_t most =
        std::min({divide_up(group_limit(call_, tuning_.columns) * shape().group, strips),
                  static_cast<std::uint64_t>(std::sqrt(rows)),
                  rows * fold_.terms->type.size() / plan_.carry_size / 16});
    const std::uint64_t band_rows =
        std::max<std::uint64_t>(divide_up(rows, std::max<std::uint64_t>(most, 1)), 1);
    const std::uint64_t bands = std::max<std::uint64_t>(divide_up(rows, band_rows), 1);
    const std::uint64_t folded = fold_.is_scan ? bands - 1 : bands;
    const std::uint64_t bytes = folded * columns * plan_.carry_size;
    const Buffer sums = bands > 1 ? call_.scratch(bytes) : nullptr;
    const Buffer carries = bands > 1 && fold_.is_scan ? call_.scratch(bytes) : nullptr;
    const auto groups = [&](std::uint64_t work_items) { return divide_up(work_items, shape().group); };
    if (folded != 0) launch("fold_bands", groups(folded * strips), band_rows * columns, folded, sums);
    if (bands > 1) launch("carry_bands", groups(columns), folded, sums, carries);
    if (fold_.is_scan) launch("emit_bands", groups(bands * strips), band_rows * columns, bands, carries);
  }

  Call& call_;
  const Fold& fold_;
  FoldProgram plan_;
  FoldTuning tuning_;
  std::uint64_t n_;
  std::uint64_t tiles_;
  /// See kernels/fold/range.cl. Null unless the sums are exact.
  Buffer ranges_;
  /// Each tile's first segment.
  Buffer firsts_;
};

void launch_lane(Call& call, const Fold& fold, const Output& result, const FoldOutputs& outputs) {
  const Monoid monoid = monoid_for(call, fold, result.type());
  const Buffer ranges = is_exact(monoid) ? status_pair(call) : nullptr;
  Launcher launcher(call, fold, fold_program(call, fold, monoid, result, outputs), ranges);
  if (fold.cuts == Cuts::offsets) launcher.survey_offsets();
  if (monoid == Monoid::fixed_sum) launcher.find_range();
  launcher.run();
  if (ranges) Launcher(call, fold, fold_program(call, fold, Monoid::limb_sum, result, outputs), ranges).run();
}

}  // namespace

void launch_fold(Call& call, const Fold& fold, const FoldOutputs& outputs) {
  check_ids(call);
  if (std::holds_alternative<Operator>(fold.op)) return launch_lane(call, fold, {outputs.result}, outputs);
  for (unsigned lane = 0; lane < fold.terms->type.lanes(); ++lane) {
    Fold of_lane = fold;
    of_lane.terms = lane_node(fold.terms, lane);
    launch_lane(call, of_lane, {outputs.result, lane}, outputs);
  }
}

}  // namespace cltally::detail
