#include "ops/order/numbering.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cltally/runs.hpp"
#include "cltally/scan.hpp"
#include "cltally/sort.hpp"
#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/order/ranking.hpp"

namespace cltally::detail {
namespace {

/// See hash_keys.cl.
struct Census {
  std::uint32_t load;
  std::uint32_t has_overflowed;
  std::uint32_t distinct;
};

struct Hashed {
  AnyArray counts;
  AnyArray slots;
  AnyArray found_keys;
  AnyArray found_slots;
  Census census{};
};

/// Sizes of table, as powers of two.
struct TableSizes {
  /// One that a GPU's groups can copy, and whose slots have 16-bit numbers.
  std::uint32_t first;
  /// The distinct keys must be sorted anyway, so a table for nearly all of them would save nothing.
  std::uint32_t most;
};

std::uint32_t bits_within(std::uint64_t size) { return static_cast<std::uint32_t>(std::bit_width(size / 2)); }

/// Nothing if the device cannot hash such keys.
std::optional<TableSizes> table_sizes(const Queue& queue, const InputNode& keys) {
  Call call(queue, {});
  call.dismiss();
  if (key_size(keys) == 8 && !call.facts().int64_atomics) return std::nullopt;
  const std::uint32_t first = order_tuning(call).table_bits;
  const std::uint32_t local = bits_within(call.tuning().local_bytes * 3 / 4 / key_size(keys));
  return TableSizes{
      call.path() == Path::cpu ? first : std::min(first, local),
      std::min(30U, bits_within(std::min(keys.size * 3 / 4, call.facts().max_allocation / 16)))};
}

enum class Attempt : std::uint8_t {
  first,
  /// Only a sample of half the table's size is inserted.
  survey,
  later,
};

/// A table that is too small is given up as soon as it fills.
Hashed start_hashing(const Queue& queue, const Node& keys, std::uint32_t bits, Attempt attempt,
                     const WaitList& after) {
  Call call(queue, after);
  call.reads(keys, "keys");
  const std::uint64_t n = keys->size;
  const std::uint64_t size = (std::uint64_t{1} << bits) + 1;
  const bool is_mirrored = attempt == Attempt::first && call.path() != Path::cpu;
  const AnyArray counts = call.new_result(Scalar::u32, sizeof(Census) / sizeof(std::uint32_t));
  const AnyArray slots = call.new_result(attempt == Attempt::first ? Scalar::u16 : Scalar::u32,
                                         attempt == Attempt::survey ? 0 : n);
  const AnyArray found_keys = call.new_result(keys->type, size);
  const AnyArray found_slots = call.new_result(Scalar::u32, size);
  check_ids(call);

  const OrderTuning tuning = order_tuning(call);
  const KernelTuning& kernel = is_mirrored ? tuning.mirrored_hash : tuning.hash;
  Program program(shape_for(call, kernel, std::max<std::size_t>(keys->widest(), 4)));
  program.input("term", keys).output("slots", {slots});
  program.define("MIRROR_BITS", is_mirrored ? bits : 0).file("order/hash_keys.cl");
  const Buffer table = call.scratch(size * key_size(*keys), Contents::zeros);
  const Buffer& census = Access::memory(counts);
  call.launch(program, "start_census", 1, census);
  // A sample fills the first table, or shows that it is too small, before all groups rush to do so.
  const std::uint64_t draws =
      attempt == Attempt::survey ? size / 2 : (is_mirrored && n > 16 * size ? 2 * size : 0);
  if (draws != 0) {
    call.launch(program, "hash_sample", groups_for(call, kernel, draws, program.shape().group), n, draws,
                table, bits, census);
  }
  if (attempt != Attempt::survey) {
    const Chunks chunks = split(call, n, program.shape(), kernel);
    call.launch(program, "hash_keys", chunks.count, n, chunks.length, table, bits, census);
  }
  call.launch(program, "collect_keys", divide_up(size, program.shape().tile()), table, bits, census,
              Access::memory(found_keys), Access::memory(found_slots));

  return {call.finish(counts), call.finish(slots), call.finish(found_keys), call.finish(found_slots)};
}

/// The table is back in the pool before the wait, since a failure there discards only idle scratch memory.
Hashed hash_keys(const Queue& queue, const Node& keys, std::uint32_t bits, Attempt attempt,
                 const WaitList& after) {
  Hashed hashed = start_hashing(queue, keys, bits, attempt, after);
  hashed.counts.read(&hashed.census);
  return hashed;
}

/// The table that the repeats in a sample call for, if all keys are equally common. It may be beyond the
/// most.
std::uint32_t estimated_bits(const Queue& queue, const Node& keys, TableSizes sizes, const WaitList& after) {
  const std::uint32_t sample_bits = std::min(sizes.most / 2 + 6, sizes.most);
  const double draws = std::ldexp(0.5, static_cast<int>(sample_bits));
  const std::uint32_t seen = hash_keys(queue, keys, sample_bits, Attempt::survey, after).census.distinct;
  std::uint32_t bits = sizes.first + 1;
  for (; bits <= sizes.most; ++bits) {
    const double held = std::ldexp(0.6, static_cast<int>(bits));
    if (-held * std::expm1(-draws / held) >= seen) break;
  }
  return bits;
}

std::optional<Hashed> by_hashing(const Queue& queue, const Node& keys, const WaitList& after) {
  const std::optional<TableSizes> sizes = table_sizes(queue, *keys);
  if (!sizes) return std::nullopt;
  if (Hashed first = hash_keys(queue, keys, sizes->first, Attempt::first, after);
      first.census.has_overflowed == 0)
    return first;
  if (sizes->most <= sizes->first) return std::nullopt;
  for (std::uint32_t bits = estimated_bits(queue, keys, *sizes, after); bits <= sizes->most;
       bits += bits + 1 == sizes->most ? 1 : 2) {
    Hashed later = hash_keys(queue, keys, bits, Attempt::later, after);
    if (later.census.has_overflowed == 0) return later;
  }
  return std::nullopt;
}

/// The keys in order, with their slots.
SortedPairs<AnyArray, Node> in_order(const Queue& queue, const AnyArray& keys, const AnyArray& slots) {
  {
    Call call(queue, {});
    const Node terms = node_of(keys);
    if (keys.size() <= max_short_row(call, order_tuning(call), *terms)) {
      call.reads(terms, "keys");
      const Ranked ranked = {keys.size(), call.new_result(keys.type(), keys.size()),
                             call.new_result(Scalar::i64, keys.size())};
      rank_rows(call, terms, {1, keys.size()}, false, ranked);
      const Node order = node_of(call.finish(*ranked.positions));
      return {call.finish(*ranked.values),
              gather_node(node_of(slots), order, {.out_of_range = OutOfRange::drop})};
    }
    call.dismiss();
  }
  const auto sorted = sort_by_key(queue, keys, slots);
  return {sorted.keys, node_of(sorted.values)};
}

Node canonical(const Node& keys) {
  if (!keys->type.is_float()) return keys;
  const auto bits = [&](double number) { return bits_of(Value(number).to(keys->type)); };
  return make_node({.file = "order/operands/canonical.cl",
                    .type = keys->type,
                    .size = keys->size,
                    .parts = {{"source", keys}},
                    .constants = {{"infinity", bits(std::numeric_limits<double>::infinity())},
                                  {"nan", bits(std::numeric_limits<double>::quiet_NaN())}}});
}

Numbering by_sorting(const Queue& queue, const Node& keys, const WaitList& after) {
  const Type type = index_type(keys->size);
  const auto input = [](const Node& node) { return Access::make<AnyInput>(node); };
  const auto sorted =
      sort_by_key(queue, input(canonical(keys)), input(positions_node(type, keys->size)), {.after = after});
  const Node heads = make_node({.file = "order/operands/is_head.cl",
                                .type = Scalar::u8,
                                .size = sorted.keys.size(),
                                .parts = {{"keys", node_of(sorted.keys)}}});
  const AnyArray index = scan(queue, input(heads), {.type = type});
  const AnyArray distinct = unique(queue, sorted.keys).kept();
  return {distinct, index, {distinct.size(), 1}, nullptr, node_of(sorted.values)};
}

}  // namespace

Numbering number_keys(const Queue& queue, const AnyInput& keys, const WaitList& after) {
  const Node terms = node_of(keys);
  const std::optional<Hashed> hashed = by_hashing(queue, terms, after);
  if (!hashed) return by_sorting(queue, terms, after);
  const std::uint64_t count = hashed->census.distinct;
  const auto found = in_order(queue, hashed->found_keys.slice(0, count), hashed->found_slots.slice(0, count));
  return {found.keys, hashed->slots, {hashed->found_slots.size(), 0}, found.values, nullptr};
}

}  // namespace cltally::detail
