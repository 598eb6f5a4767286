#include "stream/planes.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cltally/ranks.hpp"
#include "ops/fold/fold.hpp"
#include "ops/totals.hpp"
#include "stream/agreement.hpp"

namespace cltally::detail {
namespace {

Program cell_program(const Call& call) {
  return Program(Shape{.group = static_cast<unsigned>(call.tuning().bins.finish_bins.group)});
}

Program planes_program(const Call& call) { return cell_program(call).file("stream/planes.cl"); }

Chunks split_cells(const Call& call, std::uint64_t cells) {
  const KernelTuning& tuning = call.tuning().bins.finish_bins;
  return split(call, cells, tuning.group, group_limit(call, tuning));
}

Planes combined(const Planes& a, const Planes& b, LimbSpan limbs) {
  Planes sum = {a.queue, a.cells, a.is_exact, limbs};
  Call call(a.queue, {});
  if (sum.word_count() > call.facts().max_allocation / 8) {
    throw DeviceError("bins: the unrounded totals take " + std::to_string(sum.word_count() / sum.cells * 8) +
                      " bytes for each of " + std::to_string(sum.cells) +
                      " bins, which do not fit in the memory of " + a.queue.device().name);
  }
  const Buffer a_words = words_to_read(call, a);
  const Buffer b_words = words_to_read(call, b);
  const AnyArray words = call.new_result(Scalar::i64, sum.word_count());
  const Chunks parts = split_cells(call, sum.cells);
  call.launch(planes_program(call), "combine_planes", parts.count, sum.cells, parts.length, a_words,
              a.limbs.first, a.limbs.end, b_words, b.limbs.first, b.limbs.end, Access::memory(words),
              limbs.first, limbs.end, sum.is_exact);
  sum.words = call.finish(words);
  return sum;
}

LimbSpan span_of_all(Ranks& ranks, LimbSpan own) {
  std::array<std::int64_t, 2> ends = {own.size() != 0 ? own.first : INT32_MAX, -std::int64_t{own.end}};
  ranks.least(ends);
  if (ends[1] == 0) return {};
  return {static_cast<std::uint32_t>(ends[0]), static_cast<std::uint32_t>(-ends[1])};
}

}  // namespace

std::vector<std::uint64_t> to_host(const Planes& planes) {
  std::vector<std::uint64_t> words(planes.word_count());
  if (planes.words) planes.words->read(words.data());
  return words;
}

Planes from_host(const Queue& queue, const Planes& like, const std::vector<std::uint64_t>& words) {
  return {queue, like.cells, like.is_exact, like.limbs,
          AnyArray::copy(queue, Scalar::i64, words.data(), words.size())};
}

Buffer words_to_read(Call& call, const Planes& planes) {
  if (!planes.words) return nullptr;
  call.reads(node_of(*planes.words), "accumulator");
  return Access::memory(*planes.words);
}

Planes planes_for_sum(const Queue& queue, Type terms) {
  return {queue, terms.lanes(), true, all_limbs(terms.scalar())};
}

Planes sum_into_planes(const Queue& queue, const Node& terms) {
  Planes sum = planes_for_sum(queue, terms->type);
  Call call(queue, {});
  call.reads(terms, "values");
  const AnyArray words = call.new_result(Type(Scalar::i64, terms->type.lanes()), 1 + sum.limbs.size());
  launch_fold(call, {.terms = terms, .delivery = Delivery::unrounded}, {words});
  sum.words = flat_array(call.finish(words));
  return sum;
}

AnyArray by_lanes(const Planes& sum) {
  const Type lanes(Scalar::i64, static_cast<unsigned>(sum.cells));
  return Access::make<AnyArray>(sum.queue, Access::memory(sum.words.value()), lanes,
                                std::uint64_t{1} + sum.limbs.size());
}

Planes widened(const Planes& planes, LimbSpan limbs) {
  return combined(planes, {planes.queue, planes.cells, planes.is_exact}, planes.limbs.with(limbs));
}

Planes merged(const Planes& planes, const Planes& other) {
  const bool is_near = !other.words || Access::state(other.queue) == Access::state(planes.queue);
  return combined(planes, is_near ? other : from_host(planes.queue, other, to_host(other)),
                  planes.limbs.with(other.limbs));
}

Planes completed(Planes planes) {
  if (planes.words) {
    planes.words->wait();
    planes.words = Access::stamped(*planes.words, {}, nullptr);
  }
  return planes;
}

AnyArray rounded(const Planes& planes, Type type, bool wraps) {
  Call call(planes.queue, {});
  const Buffer words = words_to_read(call, planes);
  const AnyArray result = call.new_result(type, planes.cells / type.lanes());
  Program program = cell_program(call);
  // The rounder comes with functions on terms, so the program needs some.
  program.input("term", ones_node(0)).output("result", {flat_array(result)}).file("stream/round_planes.cl");
  const Chunks parts = split_cells(call, planes.cells);
  const LimbSpan limbs = words ? planes.limbs : LimbSpan{};
  call.launch(program, "round_planes", parts.count, planes.cells, parts.length, words, limbs.first, limbs.end,
              planes.is_exact && !type.is_float() && !wraps ? call.overflow_record() : nullptr);
  return call.finish(result);
}

Planes reduced(Ranks& ranks, const Planes& planes, Over over) {
  Planes total = {planes.queue, planes.cells, planes.is_exact, span_of_all(ranks, planes.limbs)};
  std::vector<std::uint64_t> words;
  // With the carries passed up, the words of 2^31 ranks add without overflow.
  together(ranks, [&] { words = to_host(widened(planes, total.limbs)); });
  in_blocks(std::span(words),
            [&](auto block) { over == Over::all_ranks ? ranks.sum(block) : ranks.sum_before(block); });
  if (over == Over::lower_ranks && ranks.rank() == 0) std::ranges::fill(words, 0);
  together(ranks, [&] { total = completed(widened(from_host(planes.queue, total, words), {})); });
  return total;
}

}  // namespace cltally::detail
