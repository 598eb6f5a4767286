// Chooses a fold's engine, and runs it with the accumulator and then, where there may be doubts, with limbs.
#include <algorithm>
#include <array>
#include <cstring>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/fold/engines.hpp"

namespace cltally::detail {
namespace {

Node initial_node(const Value& initial) {
  std::array<std::byte, sizeof(cl_double16)> bytes{};
  std::memcpy(bytes.data(), initial.data(), initial.type().size());
  const Type bits = bits_type(initial.type());
  return make_node({.file = "operands/initial.cl",
                    .type = bits,
                    .size = 1,
                    .arguments = {{"value", Value(bits, bytes.data())}}});
}

template <class Engine>
void run_passes(Pass pass, std::uint64_t doubt_count, Engine engine) {
  if (pass.accumulator.may_doubt()) {
    pass.doubts =
        pass.call.scratch(sizeof(std::uint32_t) * (2 + divide_up(doubt_count, 32)), Contents::zeros);
  } else if (pass.fold.must_fit && pass.accumulator.kind == Accumulator::Kind::wide_sum) {
    pass.doubts = pass.call.overflow_record();
  }
  engine(pass);
  if (!pass.accumulator.may_doubt()) return;
  // Of a summary, only the sum can be in doubt.
  Fold again = pass.fold;
  if (again.delivery == Delivery::summary) again.delivery = Delivery::results;
  const Accumulator limbs = limbs_for(again, pass.result.type());
  pass.call.fall_back(pass.doubts, [&] {
    engine({pass.call, again, pass.outputs, pass.result, limbs, pass.doubts, true});
  });
}

void fold_in_order(const Pass& pass, std::uint64_t length) {
  InOrder engine(pass.call, pass.fold, length);
  run_passes(pass, engine.doubt_count(pass.call), [&](const Pass& each) { engine.run(each); });
}

bool suits_order(const Call& call, const Fold& fold, const Axes& axes) {
  // With fewer, a walk across results gains nothing, and a walk along a row costs nothing.
  constexpr std::uint64_t few = 8;
  if (axes.length == 0 || !is_in_rows(fold)) return false;
  if (axes.is_across() && axes.kept[0].length >= few) return false;
  if (call.path() == Path::cpu && axes.has_short_rows() && !fold.is_operator()) return false;
  return fold.is_scan || (fold.is_operator() && call.path() != Path::cpu && axes.length > few);
}

void launch_lane(Call& call, const Fold& fold, const Output& result, const FoldOutputs& outputs,
                 std::optional<Axes> axes) {
  const Pass pass = {call, fold, outputs, result, accumulator_for(call, fold, result.type())};
  if (!axes) return fold_in_order(pass, 0);
  if (suits_order(call, fold, *axes)) return fold_in_order(pass, axes->length);
  if (result.lane) axes->terms = lane_node(axes->terms, *result.lane);
  if (try_short_sum(pass, *axes)) return;
  const auto engine = fold.is_scan || call.path() == Path::cpu ? fold_in_strips : reduce_in_teams;
  run_passes(pass, axes->results, [&](const Pass& each) { engine(each, *axes); });
}

}  // namespace

Program Pass::program(Shape shape, const Node& terms, unsigned columns) const {
  Program program(shape);
  program.input("term", terms);
  program.stored_output(fold.delivery == Delivery::extremum ? "record" : "result", result);
  if (fold.delivery == Delivery::summary && outputs.record) program.output("record", {*outputs.record});
  for (const auto& [name, array] : outputs.others) program.output(name, {array});
  if (fold.takes_moments() && fold.delivery == Delivery::unrounded) {
    const std::array<std::uint64_t, 4> span = {fold.limbs.first, std::max(fold.limbs.end, 1U) - 1,
                                               fold.slots};
    program.input("span", initial_node(Value(Type(Scalar::u64, 4), span.data())));
  }
  if (fold.initial) program.input("initial", initial_node(*fold.initial));
  if (fold.carried) program.input("carried", lane_node(node_of(*fold.carried), result.lane.value_or(0)));
  program.define({{"COLUMNS", columns},
                  {"IS_SCAN", fold.is_scan},
                  {"EXCLUSIVE", fold.exclusive},
                  {"IN_PLACE", fold.in_place},
                  {"HAS_INITIAL", fold.initial.has_value()},
                  {"HAS_CARRIED", fold.carried.has_value()},
                  {"CARRIED_LIMBS", fold.carried ? fold.carried->size() - 1 : 0},
                  {"MAY_DOUBT", accumulator.may_doubt()},
                  {"REDOES", redoes},
                  {"CHECKS_OVERFLOW", doubts && !redoes && !accumulator.may_doubt()}});
  add_accumulator(program, call, fold, accumulator, result.type());
  return program;
}

std::uint64_t Pass::affordable(std::uint64_t bytes, std::uint64_t least) const {
  const std::uint64_t budget =
      std::max(fold.terms->size * fold.terms->type.size() / 256, call.tuning().min_mark_bytes);
  return std::max(budget / bytes, least);
}

const KernelTuning& reduce_tuning(const Pass& pass) {
  const Tuning& tuning = pass.call.tuning();
  if (pass.accumulator.is_limbs()) return tuning.limb_sum;
  if (pass.fold.order() == 2 || (pass.fold.order() == 1 && pass.fold.terms->may_have_absent()))
    return tuning.variance;
  // As many rows of doubles would not fit in the registers.
  const bool has_doubles = pass.call.path() != Path::cpu && pass.fold.terms->type == Scalar::f64;
  return pass.accumulator.may_doubt() && !has_doubles ? tuning.exact_sum : tuning.reduce;
}

std::uint64_t prefix_size(const Pass& pass, std::uint64_t tail_words) {
  return 4 * (divide_up(pass.accumulator.part_size, 4) + tail_words);
}

LocalNeed stretch_scan_need(const Pass& pass, std::uint64_t tail_words) {
  const std::uint64_t size = prefix_size(pass, tail_words);
  const std::uint64_t padded = size + divide_up(size, std::max<std::uint64_t>(128 / size, 1));
  // The look-back on the portable path has a number for each work-item too.
  return {.per_group = 32 * size, .per_work_item = pass.call.path() == Path::nvidia ? 0 : padded + 8};
}

void launch_fold(Call& call, const Fold& fold, const FoldOutputs& outputs) {
  check_ids(call);
  if (!try_in_memory_order(call, fold, outputs)) launch_lanes(call, fold, outputs);
}

void launch_lanes(Call& call, const Fold& fold, const FoldOutputs& outputs) {
  const std::optional<Axes> axes = fold.cuts == Cuts::axes ? std::optional(Axes(fold)) : std::nullopt;
  if (axes && (axes->results == 0 || (fold.is_scan && axes->length == 0))) return;
  const unsigned lanes = fold.terms->type.lanes();
  if (lanes == 1 || fold.is_operator() || fold.has_long_terms) {
    return launch_lane(call, fold, {outputs.result}, outputs, axes);
  }
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Fold of_lane = fold;
    of_lane.terms = lane_node(fold.terms, lane);
    if (fold.initial) {
      const Type scalar = fold.initial->type().scalar();
      of_lane.initial =
          Value(scalar, static_cast<const std::byte*>(fold.initial->data()) + lane * scalar.size());
    }
    launch_lane(call, of_lane, {outputs.result, lane}, outputs, axes);
  }
}

}  // namespace cltally::detail
