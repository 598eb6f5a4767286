#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/support.hpp"
#include "ops/fold/engines.hpp"

namespace cltally::detail {
namespace {

/// See Grid in teams.cl.
struct Grid {
  std::uint64_t teams;
  std::uint64_t members;
  std::uint64_t pieces = 1;
};

/// Short runs of terms that follow each other closely are still best read along.
bool goes_across(const Axes& axes) {
  const auto is_nearer = [&](const Axis& axis) {
    return axis.step != 0 && std::abs(axis.step) < std::abs(axes.kept[0].step);
  };
  return axes.is_across() &&
         !(axes.folded.size() > 1 && is_nearer(axes.folded[0]) && is_nearer(axes.folded[1]));
}

/// Whether every packet of `packet` along the first of `axes` starts at a multiple of that.
bool lies_in_packets(std::uint64_t first, const std::vector<Axis>& axes, const std::vector<Axis>& others,
                     std::uint64_t packet) {
  const auto is_aligned = [&](const Axis& axis) {
    return axis.step % static_cast<std::int64_t>(packet) == 0;
  };
  return axes[0].step == 1 && first % packet == 0 && axes[0].length % packet == 0 &&
         std::all_of(axes.begin() + 1, axes.end(), is_aligned) && std::ranges::all_of(others, is_aligned);
}

/// How a work-item loads its items. See COLUMNS and TURNS in teams.cl.
struct Loading {
  const KernelTuning* tuning;
  Shape shape;
  unsigned columns = 1;
  /// Nothing unless a work-item loads all the terms of a result at once.
  std::optional<unsigned> turns{};

  [[nodiscard]] Loading with(unsigned packet, unsigned rows) const {
    return {tuning, {shape.group, packet, rows, shape.registers}};
  }
  [[nodiscard]] Loading in_columns(unsigned count, unsigned rows, std::optional<unsigned> times = {}) const {
    return {tuning, with(count, rows).shape, count, times};
  }
};

constexpr unsigned max_scalar_loads = 16;
constexpr unsigned max_results = 4;

/// With whole packets, as the tuning has them.
Loading widest_loading(const Pass& pass, const Axes& axes, const KernelTuning& tuning) {
  const Accumulator& accumulator = pass.accumulator;
  const std::uint64_t part = accumulator.is_limbs() ? accumulator.part_size : accumulator.size;
  const LocalNeed need = {.per_work_item = std::max<std::uint64_t>(part, 4)};
  return {&tuning, shape_for(pass.call, tuning, axes.terms->widest(), need)};
}

/// For results of a few terms, `items` of which fit in a work-item.
Loading loading_at_once(const Loading& whole, const Axes& axes, unsigned columns, unsigned items) {
  const unsigned rows = std::max(std::bit_ceil(static_cast<unsigned>(axes.length)), 2U);
  const unsigned own = std::clamp(whole.shape.items() / rows, 1U, columns);
  return whole.in_columns(own, rows, std::clamp(items / (rows * own), 1U, max_results));
}

Loading loading_along(const Pass& pass, const Axes& axes, const Loading& whole) {
  const Shape& shape = whole.shape;
  const unsigned items = std::min(shape.items(), max_scalar_loads);
  if (!pass.accumulator.is_limbs() && axes.results > 1 && axes.length != 0 && axes.length <= items / 2) {
    return loading_at_once(whole, axes, 1, items);
  }
  if (pass.fold.is_operator() || goes_across(axes) || axes.folded[0].step != 1) return whole.with(1, items);
  // The ends of a long run, outside its whole packets, count for little.
  const bool is_long = axes.folded.size() == 1 && (axes.results == 1 || axes.length >= 32 * shape.packet);
  if (!is_long && !lies_in_packets(axes.first, axes.folded, axes.kept, shape.packet))
    return whole.with(1, items);
  const bool is_short = axes.results > 1 && 2 * axes.length <= shape.items() && shape.rows > 1;
  return whole.with(shape.packet, is_short ? shape.rows / 2 : shape.rows);
}

Loading loading_across(const Pass& pass, const Axes& axes, const Loading& whole) {
  constexpr std::uint64_t many_results = 64;
  const unsigned all = whole.shape.items();
  const unsigned items = std::min(all, max_scalar_loads);
  const std::size_t size = axes.terms->type.size();
  const bool has_squares = pass.fold.order() == 2;

  // Four sets of moments would not fit in the registers.
  const unsigned packet = std::min(whole.shape.packet, pass.fold.takes_moments() ? 2 : max_results);
  const bool has_columns =
      axes.results >= many_results * packet && lies_in_packets(axes.first, axes.kept, axes.folded, packet);
  const unsigned columns = has_columns ? packet : 1;
  if (axes.results > 1 && axes.length != 0 && axes.length <= (has_squares ? items / 2 : items)) {
    return loading_at_once(whole, axes, columns, axes.length > items / 2 ? all : items);
  }

  // With little to load at a time, it takes many small work-items to keep memory busy.
  const bool is_plain = axes.terms->array && size <= 4 && !has_squares && axes.results >= many_results;
  const bool is_shallow = axes.length <= 32;
  if (is_plain && (!has_columns || (size == 4 && is_shallow))) {
    const Loading small = widest_loading(pass, axes, pass.call.tuning().across);
    const std::uint64_t rows = small.tuning->rows * (size < 4 && !is_shallow ? 2 : 1);
    return small.with(1, static_cast<unsigned>(std::min<std::uint64_t>(rows, max_scalar_loads)));
  }

  // An exact total takes its terms in batches, and each batch costs as much as several terms.
  const bool is_exact = pass.accumulator.may_doubt();
  if (!has_columns) return whole.with(1, is_exact && !has_squares ? all : items);
  const unsigned own = is_exact && size >= 4 ? std::min(columns, 2U) : columns;
  return whole.in_columns(own, std::min(all / own, is_exact ? 16U : 8U));
}

Loading loading_for(const Pass& pass, const Axes& axes) {
  const bool is_light = !pass.accumulator.is_limbs() && !pass.fold.is_operator();
  const auto choose = is_light && goes_across(axes) ? loading_across : loading_along;
  return choose(pass, axes, widest_loading(pass, axes, reduce_tuning(pass)));
}

/// `rounds` is how often a lone work-item would load its items, and `groups` how many fill the device.
Grid grid_along(std::uint64_t results, std::uint64_t group, std::uint64_t rounds, std::uint64_t groups) {
  constexpr std::uint64_t warp = 32;
  std::uint64_t members = std::min(std::bit_ceil(rounds), group);
  // A smaller team has less to merge for each term.
  while (members > 4 && results * (members / 2) >= 4 * groups * group &&
         (members > warp || rounds <= members)) {
    members /= 2;
  }
  return {group / members, members};
}

/// Here `results` counts sets of `columns`.
Grid grid_across(std::uint64_t results, unsigned columns, std::uint64_t group, std::uint64_t rounds,
                 std::uint64_t groups) {
  constexpr std::uint64_t warp = 32;
  constexpr std::uint64_t sector = 8;
  // With few results there are many pieces, which only a large team merges quickly.
  constexpr std::uint64_t merges = 6;
  const auto few =
      std::bit_floor(static_cast<std::uint64_t>(std::sqrt(merges * group * results / (groups * columns))));
  const std::uint64_t narrowest = results < 2 * sector ? results : std::clamp(few, sector, warp);
  std::uint64_t teams = group;
  while (teams > narrowest && results < 2 * groups * teams && group / teams < rounds) {
    teams = std::max(teams / 2, narrowest);
  }
  return {teams, group / teams};
}

}  // namespace

void reduce_in_teams(const Pass& pass, const Axes& axes) {
  Call& call = pass.call;
  const auto [tuning, shape, columns, turns] = loading_for(pass, axes);
  const std::uint64_t rounds = std::max<std::uint64_t>(divide_up(axes.length, shape.items() / columns), 1);
  const std::uint64_t groups = group_limit(call, *tuning);
  Grid grid = goes_across(axes) ? grid_across(axes.results / columns, columns, shape.group, rounds, groups)
                                : grid_along(axes.results, shape.group, rounds, groups);
  const std::uint64_t blocks = divide_up(axes.results, grid.teams * columns * turns.value_or(1));
  // On NVIDIA's GPUs each word of a piece's total has a tag beside it.
  const bool merges_itself = call.path() == Path::nvidia;
  const std::uint64_t piece_bytes =
      axes.results * round_up(pass.accumulator.size, 4) * (merges_itself ? 2 : 1);
  const std::uint64_t member_rounds = divide_up(rounds, grid.members);
  const std::uint64_t least_rounds = tuning->min_tiles * (merges_itself || member_rounds > 4 ? 1 : 4);
  grid.pieces =
      std::max<std::uint64_t>(std::min({blocks < groups / 2 ? groups / blocks : divide_up(groups, blocks),
                                        member_rounds / least_rounds, pass.affordable(piece_bytes, 16)}),
                              1);
  const Buffer pieces = grid.pieces == 1 ? nullptr
                                         : call.scratch(grid.pieces * piece_bytes,
                                                        merges_itself ? Contents::zeros : Contents::anything);

  Program program = pass.program(shape, axes.terms, columns);
  axes.define_ranks(program);
  program.define({{"IS_SHORT", turns.has_value()}, {"TURNS", turns.value_or(1)}}).file("fold/teams.cl");
  const std::vector<std::uint64_t> places = axes.words();
  const std::array<std::uint64_t, 6> words = {
      grid.teams, grid.members, goes_across(axes),
      blocks,     grid.pieces,  divide_up(axes.length, grid.pieces * grid.members)};
  // A launch that is usually idle should be small.
  const std::uint64_t most = grid.pieces > 1 ? UINT64_MAX : (pass.redoes ? groups : 1U << 22U);
  call.launch(program, "reduce_in_teams", std::min(blocks * grid.pieces, most), Words(places), Words(words),
              pass.doubts, pieces);
  if (grid.pieces > 1 && !merges_itself) {
    call.launch(program, "finish_teams", divide_up(axes.results, grid.teams), Words(places), Words(words),
                pass.doubts, pieces);
  }
}

}  // namespace cltally::detail
