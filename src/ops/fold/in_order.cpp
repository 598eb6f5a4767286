#include <algorithm>
#include <array>
#include <bit>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/fold/engines.hpp"
#include "ops/one_pass.hpp"

namespace cltally::detail {
namespace {

bool is_in_one_pass(const Pass& pass, bool is_whole_scan) {
  if (pass.accumulator.is_limbs() || pass.fold.carried) return false;
  if (pass.call.path() != Path::portable) return pass.call.path() == Path::nvidia;
  // There a group may add up another's tile again, which rules out work in place.
  return pass.call.tuning().scan_passes == 1 && is_whole_scan && !pass.fold.in_place &&
         pass.accumulator.kind == Accumulator::Kind::native_sum;
}

bool suits_warps(const Pass& pass) {
  const Fold& fold = pass.fold;
  return pass.call.path() == Path::nvidia && fold.cuts == Cuts::offsets && !fold.is_scan &&
         !fold.is_operator() && !pass.accumulator.is_limbs() &&
         fold.slots <= fold.terms->size / pass.call.tuning().long_segment;
}

/// See warps.cl. `launch` takes the kernel, its groups and its own arguments.
template <class Launch>
void launch_warps(const Pass& pass, const Shape& shape, const Launch& launch) {
  Call& call = pass.call;
  const std::uint64_t warps = shape.group / 32;
  const std::uint64_t segment_cost = 4 * call.tuning().long_segment;
  const std::uint64_t cost =
      std::max<std::uint64_t>(pass.fold.terms->size + segment_cost * pass.fold.slots, 1);
  const std::uint64_t ends_size = 2 * round_up(pass.accumulator.size, 8) + 16;
  const Chunks shares =
      split(call, cost, segment_cost,
            std::min(group_limit(call, call.tuning().warps) * warps, pass.affordable(ends_size, 1024)));
  const std::uint64_t groups = divide_up(shares.count, warps);
  const Buffer ends = call.scratch(groups * warps * ends_size);
  launch("fold_shares", groups, true, shares.length, ends);
  launch("join_shares", groups, true, shares.length, ends);
}

const KernelTuning& tuning_of(const Pass& pass, bool in_one_pass, bool is_whole_scan) {
  const Tuning& tuning = pass.call.tuning();
  if (pass.accumulator.is_limbs()) return tuning.limb_scan;
  if (pass.fold.takes_moments()) return tuning.moments_in_order;
  if (pass.fold.cuts == Cuts::keys) return pass.accumulator.may_doubt() ? tuning.exact_keys : tuning.keys;
  if (!pass.fold.is_scan && pass.fold.cuts == Cuts::axes && in_one_pass) return tuning.scan_tiles;
  if (!pass.fold.is_scan) return pass.accumulator.may_doubt() ? tuning.exact_segments : tuning.segments;
  // Offsets, or a second leading double, need more registers than a scan is given.
  if (pass.accumulator.may_doubt() && (pass.fold.cuts == Cuts::offsets || pass.accumulator.part_size > 24))
    return tuning.exact_segments;
  if (pass.accumulator.part_size > 8) return tuning.exact_scan;
  if (!in_one_pass) return tuning.scan;
  // Tails take registers, as they do with keys.
  return is_whole_scan ? tuning.scan_tiles : tuning.keys;
}

/// See TileSpace in tile.cl.
Shape tile_shape(const Pass& pass, const KernelTuning& tuning, std::uint64_t tail_words) {
  const Fold& fold = pass.fold;
  const std::size_t slot = std::max(bits_type(fold.terms->type).size(), bits_type(pass.result.type()).size());
  const std::size_t widest =
      std::max({slot, fold.terms->widest(), fold.cuts == Cuts::keys ? fold.cut->widest() : 1});
  if (pass.call.path() == Path::cpu) return shape_for(pass.call, tuning, widest);
  const std::uint64_t packet = slot * shape_for(pass.call, tuning, widest).packet;
  LocalNeed need = stretch_scan_need(pass, tail_words);
  need.per_work_item += fold.counts_tails() ? 8 : (fold.cuts == Cuts::offsets ? 3 : 0);
  need.per_packet = packet + divide_up(packet * packet, 128) + (fold.cuts == Cuts::keys ? 3 : 0) +
                    (fold.counts_terms() ? 2 : 0);
  need.per_item = fold.cuts == Cuts::offsets ? 1 : 0;
  return shape_for(pass.call, tuning, widest, need);
}

}  // namespace

InOrder::InOrder(const Call& call, const Fold& fold, std::uint64_t length)
    : n_(fold.terms->size), row_length_(length) {
  // A chunk of the limbs' pass is whole tiles, and its Stretch stays small beside it.
  const KernelTuning& limbs = call.tuning().limb_scan;
  const std::uint64_t least = std::max(limbs.group * 32, call.tuning().block * 16);
  const std::uint64_t chunk = std::max(divide_up(n_, group_limit(call, limbs)), least);
  doubt_shift_ = static_cast<std::uint64_t>(std::bit_width(std::min<std::uint64_t>(chunk, 1U << 29U) - 1));
}

std::uint64_t InOrder::doubt_count(const Call& call) const {
  return (n_ >> doubt_shift_) + 1 + (call.path() == Path::cpu ? n_ / 32 + 1 : 0);
}

void InOrder::survey_offsets(const Pass& pass, const Program& program, Survey part) {
  Call& call = pass.call;
  const Shape& shape = program.shape();
  const std::uint64_t tiles = tile_count(n_, shape);
  first_shift_ = static_cast<std::uint64_t>(std::countr_zero(shape.tile()));
  const bool has_tiles = call.path() != Path::cpu && (!suits_warps(pass) || pass.accumulator.may_doubt());
  if (has_tiles && !firsts_) firsts_ = call.scratch((tiles + 2) * sizeof(std::uint64_t));
  const Chunks chunks = part == Survey::search ? Chunks{0, 1}
                                               : split(call, pass.fold.slots + 1, shape.tile(),
                                                       4 * group_limit(call, call.tuning().scan));
  const std::uint64_t searchers = firsts_ ? divide_up(tiles + 1, shape.group) : 0;
  const Buffer worst = call.scratch(sizeof(std::uint32_t), Contents::zeros);
  call.launch(program, "survey_offsets", std::max(chunks.count, searchers), n_, pass.fold.slots,
              chunks.length, tiles, part == Survey::rest, firsts_, worst);
  if (part == Survey::search) return;
  call.launch(program, "report_offsets", 1, n_, pass.fold.slots, worst, call.report(FaultKind::offset));
}

void InOrder::run(const Pass& pass) {
  Call& call = pass.call;
  const Fold& fold = pass.fold;
  const bool is_whole_scan = fold.is_scan && fold.cuts == Cuts::axes && row_length_ == n_;
  const std::uint64_t tail_words = is_whole_scan ? 0 : (fold.counts_tails() && n_ > UINT32_MAX ? 2 : 1);
  const bool in_warps = suits_warps(pass);
  const bool in_one_pass = !in_warps && is_in_one_pass(pass, is_whole_scan);
  const KernelTuning& tuning = tuning_of(pass, in_one_pass, is_whole_scan);

  const KernelTuning& warps = call.tuning().warps;
  const Shape shape = in_warps ? Shape{static_cast<unsigned>(warps.group), 1,
                                       static_cast<unsigned>(std::min<std::uint64_t>(warps.rows, 32)),
                                       static_cast<unsigned>(warps.registers)}
                               : tile_shape(pass, tuning, tail_words);
  Program program = pass.program(shape, fold.terms);
  const bool by_keys = fold.cuts == Cuts::keys;
  program.define({{"PREFIX_WORDS", prefix_size(pass, tail_words) / 4},
                  {"TAIL_WORDS", tail_words},
                  {"COUNTS_TAILS", fold.counts_tails()},
                  {"CUT_BY_KEYS", by_keys},
                  {"KEYS_MAY_BE_ABSENT", by_keys && fold.cut->may_have_absent()}});
  if (fold.cut) program.input("cut", fold.cut);
  if (pass.outputs.keys && pass.outputs.needed) {
    program.output("keys", {*pass.outputs.keys}).output("needed", {*pass.outputs.needed});
  }
  program.file(by_keys ? "fold/keys.cl" : (fold.cut ? "fold/offsets.cl" : "fold/rows.cl"));
  const bool surveys = fold.cuts == Cuts::offsets && !pass.redoes;
  if (surveys) program.file("fold/survey_offsets.cl");
  if (in_warps) program.define({{"SEGMENT_COST", 4 * call.tuning().long_segment}});
  program.file(in_warps ? "fold/warps.cl" : (in_one_pass ? "fold/one_pass.cl" : "fold/two_passes.cl"));
  const std::uint64_t tiles = tile_count(n_, program.shape());
  const Buffer state =
      in_one_pass ? tile_state(call, program, tiles, prefix_size(pass, tail_words)) : nullptr;
  const bool surveys_late = surveys && in_one_pass && fold.slots >= call.tuning().min_late_survey;
  if (surveys) survey_offsets(pass, program, surveys_late ? Survey::search : Survey::whole);

  const std::array<std::uint64_t, 5> extent = {n_, fold.slots, row_length_, doubt_shift_, first_shift_};
  const auto launch = [&](const char* kernel, std::uint64_t groups, bool writes, const auto&... extra) {
    call.launch(program, kernel, groups, Words(extent), pass.doubts, firsts_, writes, extra...);
  };
  if (in_warps) return launch_warps(pass, shape, launch);
  if (in_one_pass) {
    const std::uint32_t ahead = prefetch_distance(call, *fold.terms) / (by_keys ? 2 : 1);
    if (pass.tries_first()) launch("fold_tiles", tiles, false, state, ahead);
    launch("fold_tiles", tiles, true, state, ahead);
    if (surveys_late) survey_offsets(pass, program, Survey::rest);
    return;
  }

  // A struct's total is a whole vector, and the count after it is padded to another.
  const std::uint64_t total = pass.accumulator.size;
  const std::uint64_t stretch =
      fold.is_operator() ? 2 * std::max<std::uint64_t>(total, 8) : round_up(total, 8) + 8;
  const std::uint64_t most = std::min(group_limit(call, tuning), pass.affordable(stretch, 2));
  const std::uint64_t span = std::uint64_t{1} << doubt_shift_;
  const Chunks chunks = pass.redoes
                            ? Chunks{span, std::max<std::uint64_t>(divide_up(n_, span), 1)}
                            : split(call, n_, std::max<std::uint64_t>(program.shape().tile(), 32), most);
  const Buffer stretches = chunks.count > 1 ? call.scratch((chunks.count - 1) * stretch) : nullptr;
  if (chunks.count > 1) launch("fold_chunks", chunks.count - 1, true, chunks.length, stretches);
  if (pass.tries_first()) launch("emit_chunks", chunks.count, false, chunks.length, stretches);
  launch("emit_chunks", chunks.count, true, chunks.length, stretches);
}

}  // namespace cltally::detail
