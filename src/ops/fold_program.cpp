#include "ops/fold_program.hpp"

#include <algorithm>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/totals.hpp"
#include "tuning/fold_tuning.hpp"

namespace cltally::detail {
namespace {

/// Bigger totals leave too little room in local memory and registers for a tile.
constexpr std::uint64_t max_tiled_total = 64;

std::uint64_t total_size(Monoid monoid, Type terms, Type result) {
  switch (monoid) {
    case Monoid::user_operator:
      return terms.size();
    case Monoid::extreme:
      return std::max<std::uint64_t>(terms.size(), 4);
    case Monoid::native_sum:
      return sum_size(terms, result);
    case Monoid::pair_sum:
    case Monoid::fixed_sum:
      return 16;
    case Monoid::limb_sum:
      break;
  }
  return 8 * (limb_count(terms) + 3);
}

bool counts_tails(const Fold& fold) { return fold.cuts == Cuts::keys && !fold.is_scan; }

Engine engine_for(const Call& call, const Fold& fold, Monoid monoid, std::uint64_t total) {
  if (fold.cuts == Cuts::columns) return Engine::columns;
  if (call.path() == Path::nvidia && monoid == Monoid::limb_sum) return Engine::in_turn;
  if (call.path() == Path::cpu || monoid == Monoid::limb_sum || total > max_tiled_total)
    return Engine::serial;
  const bool has_long_segments =
      fold.cuts == Cuts::offsets &&
      fold.slots <= fold.terms->size / fold_tuning(call.tuning(), call.path()).long_segment;
  if (call.path() == Path::nvidia && has_long_segments && !fold.is_scan && monoid != Monoid::user_operator) {
    return Engine::warps;
  }
  const bool reduces_whole = fold.cuts == Cuts::none && !fold.is_scan;
  return call.path() == Path::nvidia && !reduces_whole ? Engine::one_pass : Engine::two_passes;
}

TileJob tile_job(const Fold& fold) {
  if (fold.cuts == Cuts::none) return fold.is_scan ? TileJob::whole_scan : TileJob::whole_reduction;
  return fold.is_scan ? TileJob::segment_scan : TileJob::segment_reduction;
}

/// See FoldSpace in kernels/fold/tile.cl.
Shape tile_shape(const Call& call, const Fold& fold, Type result, std::uint64_t prefix_size) {
  const std::size_t result_size = bits_type(result).size();
  const std::size_t widest = std::max({fold.terms->widest(), fold.is_scan ? result_size : 1,
                                       fold.cuts == Cuts::keys ? fold.cut->widest() : 1});
  const KernelTuning kernel = tile_tuning(call.tuning(), call.path(), prefix_size, tile_job(fold));
  const std::uint64_t padded = prefix_size + divide_up(prefix_size, 128 / prefix_size);
  const std::uint64_t per_work_item = 4 + (call.path() == Path::nvidia ? 3 : 2 * padded);
  const Shape scanning =
      shape_for(call, kernel, widest, {.per_work_item = per_work_item, .per_packet = padded});
  if (fold.is_scan || fold.cuts == Cuts::none) return scanning;
  // The staged results share their memory with the scan.
  const std::uint64_t staged = result_size + (counts_tails(fold) ? 2 : 0);
  return shape_for(
      call, {.group = scanning.group, .rows = kernel.rows, .registers = kernel.registers}, widest,
      {.per_work_item = per_work_item, .per_item = std::max(staged, divide_up(padded, scanning.packet))});
}

/// The same items, but next to each other as far as a vector allows.
Shape in_runs(Shape shape) {
  const unsigned items = shape.items();
  shape.packet = std::min(items, 16U);
  shape.rows = items / shape.packet;
  return shape;
}

void add_monoid(Program& program, const Fold& fold, Monoid monoid) {
  program.define("EXACT", is_exact(monoid)).define("IN_PAIRS", monoid == Monoid::pair_sum);
  program.define("IN_LIMBS", monoid == Monoid::limb_sum);
  if (monoid == Monoid::user_operator) {
    program.user_operator(std::get<Operator>(fold.op), fold.terms->type).file("fold/user_operator.cl");
  } else if (monoid == Monoid::extreme) {
    program.define("SEEK_LOWEST", std::get<Reduction>(fold.op) == Reduction::min)
        .file("fold/extreme.cl", "term");
  } else if (monoid == Monoid::native_sum) {
    program.file("fold/native_sum.cl");
  } else if (monoid == Monoid::pair_sum) {
    program.file("fold/pair_sum.cl");
  } else {
    program.file(monoid == Monoid::fixed_sum ? "fold/fixed_sum.cl" : "fold/limb_sum.cl");
  }
}

void add_cuts(Program& program, const Fold& fold, Monoid monoid, const FoldOutputs& outputs) {
  program.define("IS_SCAN", fold.is_scan).define("COUNTS_TAILS", counts_tails(fold));
  program.define("CUTS_NONE", fold.cuts == Cuts::none).define("CUTS_KEYS", fold.cuts == Cuts::keys);
  program.define("CUTS_OFFSETS", fold.cuts == Cuts::offsets);
  if (fold.cuts == Cuts::none) program.input("initial", fold.cut).file("fold/whole.cl");
  if (fold.cuts == Cuts::offsets) {
    program.input("cut", fold.cut).file("fold/offsets.cl");
    if (monoid != Monoid::limb_sum) program.file("fold/survey_offsets.cl");
  }
  if (fold.cuts == Cuts::keys) {
    program.input("cut", fold.cut).define("KEYS_MAY_BE_ABSENT", !fold.cut->array).file("fold/keys.cl");
  }
  if (outputs.keys && outputs.needed)
    program.output("keys", {*outputs.keys}).output("needed", {*outputs.needed});
}

}  // namespace

Monoid monoid_for(const Call& call, const Fold& fold, Type result) {
  if (std::holds_alternative<Operator>(fold.op)) return Monoid::user_operator;
  if (std::get<Reduction>(fold.op) != Reduction::sum) return Monoid::extreme;
  const Type terms = fold.terms->type;
  if (!needs_limbs(call, terms, result, fold.precision)) return Monoid::native_sum;
  const bool suits_doubles = terms.is_float() && terms != Scalar::f16 && result != Scalar::f16;
  // Pairs may have to be done again, by which time a scan in place has lost its terms.
  const bool in_pairs =
      call.tuning().fast_doubles && call.path() != Path::cpu && suits_doubles && !fold.in_place;
  return in_pairs ? Monoid::pair_sum : Monoid::fixed_sum;
}

FoldProgram fold_program(const Call& call, const Fold& fold, Monoid monoid, const Output& result,
                         const FoldOutputs& outputs) {
  const std::uint64_t total = total_size(monoid, fold.terms->type, result.type());
  const Engine engine = engine_for(call, fold, monoid, total);
  const bool is_tiled = engine == Engine::two_passes || engine == Engine::one_pass;
  const std::uint64_t tail_words =
      fold.cuts == Cuts::none ? 0 : (counts_tails(fold) && fold.terms->size > UINT32_MAX ? 2 : 1);
  const std::uint64_t prefix_size = 4 * (divide_up(total, 4) + tail_words);
  const FoldTuning tuning = fold_tuning(call.tuning(), call.path());

  Shape shape;
  if (is_tiled) shape = tile_shape(call, fold, result.type(), prefix_size);
  if (is_tiled && takes_runs(call.path(), prefix_size, total > fold.terms->type.size()))
    shape = in_runs(shape);
  if (engine == Engine::warps) shape = shape_for(call, tuning.chunks, fold.terms->widest());
  if (engine == Engine::columns && call.path() != Path::cpu) {
    shape = {.group = static_cast<unsigned>(tuning.columns.group),
             .rows = static_cast<unsigned>(std::clamp<std::uint64_t>(64 / total, 1, tuning.columns.rows))};
  }
  Program program(shape);
  program.input("term", fold.terms).stored_output("result", result);
  add_monoid(program, fold, monoid);
  add_cuts(program, fold, monoid, outputs);

  if (is_tiled) {
    program.define("PREFIX_WORDS", prefix_size / 4).define("TAIL_WORDS", tail_words);
    program.file(engine == Engine::one_pass ? "fold/one_pass.cl" : "fold/two_passes.cl");
    return {program, engine, prefix_size, 1};
  }
  if (engine == Engine::warps) {
    program.define("SEGMENT_COST", tuning.segment_cost).file("fold/warps.cl");
    return {program, engine, 2 * total + 16, 1};
  }
  // A struct's total is a whole vector, and a count after it is padded to another.
  const std::uint64_t held = monoid == Monoid::user_operator ? bits_type(fold.terms->type).size() : total;
  if (engine == Engine::columns) {
    program.define("STRIP", tuning.strip).file("fold/columns.cl");
    return {program, engine, held, tuning.strip};
  }
  program.file(engine == Engine::in_turn ? "fold/in_turn.cl" : "fold/serial.cl");
  return {program, engine, monoid == Monoid::limb_sum ? held + 8 : 2 * std::max<std::uint64_t>(held, 8), 1};
}

}  // namespace cltally::detail
