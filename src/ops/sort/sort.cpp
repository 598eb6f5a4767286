#include "cltally/sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/one_pass.hpp"
#include "ops/sort/sort.hpp"
#include "ops/sort/tuning.hpp"
#include "ops/work.hpp"

namespace cltally {
namespace detail {
namespace {

/// See src/ops/sort/digits.cl.
constexpr std::uint32_t digits = 256;

/// The keys or the values, and the arrays that they go through. See passes.cl.
struct Route {
  Route(Call& call, Node from, const AnyArray* out, unsigned passes)
      : input(std::move(from)),
        result(out != nullptr ? *out : call.new_result(input->type, input->size)),
        odd(passes > 1 ? call.scratch_array(input->type, input->size) : result),
        even(passes > 2 && !Access::memory(result)->kernels_may_read()
                 ? call.scratch_array(input->type, input->size)
                 : result) {}

  void add_to(Program& program, const char* input_name, const std::string& name) const {
    // Only `even` may be unaligned, so what suits it suits both.
    const Node moved = node_of(even);
    // The kernels redirect this input, so it must be a plain array. The first pass has made booleans 0 or 1.
    program.input(input_name, input).input("moved_" + name, moved->array ? moved : moved->part("source"));
    program.stored_output("sorted_" + name, {result});
    program.stored_output("odd_" + name, {odd}).stored_output("even_" + name, {even});
  }

  Node input;
  AnyArray result;
  AnyArray odd;
  AnyArray even;
};

/// For SortSpace in src/ops/sort/gpu/sort.cl.
Shape sort_shape(const Call& call, const KernelTuning& tuning, std::size_t widest, std::size_t slot_size) {
  const std::uint64_t team_bytes = digits * sizeof(std::uint32_t) * (call.path() == Path::nvidia ? 1 : 2);
  const LocalNeed need = {
      .per_group = digits * slot_size + team_bytes, .per_work_item = team_bytes / 32, .per_item = widest};
  return shape_for(call, tuning, widest, need);
}

/// See Sort in passes.cl.
struct Passes {
  unsigned launches;
  bool are_even;
  bool descending;
};

/// `present` gets the number of keys that are not absent.
void run_passes(Call& call, const Route& keys, const std::optional<Route>& values, Passes passes,
                const Buffer& present) {
  const std::uint64_t n = keys.result.size();
  const std::size_t key_size = keys.result.type().size();
  const bool looks_back = call.path() == Path::nvidia;
  const bool is_cpu = call.path() == Path::cpu;
  // A look-back's words have two bits of tag.
  const bool is_long = n > (looks_back ? UINT32_MAX / 4 : UINT32_MAX);
  const std::size_t slot_size = is_long ? 8 : 4;
  const KernelTuning tuning = sort_tuning(call.tuning(), call.path(), values.has_value());
  const Shape shape = sort_shape(
      call, tuning, std::max(key_size, values ? bits_type(values->result.type()).size() : 0), slot_size);
  const Chunks chunks = split(call, n, shape, tuning);
  const std::uint64_t tiles = tile_count(n, shape);

  const std::uint64_t counted = digits * (looks_back ? key_size : 1);
  const Buffer varying = call.scratch((1 + chunks.count) * sizeof(std::uint32_t));
  const Buffer counts = call.scratch(chunks.count * counted * slot_size);
  const Buffer totals = call.scratch(counted * slot_size);
  const Buffer of_tiles = is_cpu ? nullptr : call.scratch(tiles * digits * slot_size);
  Program program(shape);
  keys.add_to(program, "term", "keys");
  if (values) values->add_to(program, "value", "values");
  program.define({{"WITH_VALUES", values.has_value()},
                  {"LONG_INPUT", is_long},
                  {"KEYS_MAY_BE_ABSENT", keys.input->may_have_absent()}});
  program.file(is_cpu ? "sort/cpu/sort.cl" : "sort/gpu/sort.cl");
  for (unsigned pass = 0; pass < passes.launches; ++pass) {
    const std::array<std::uint64_t, 7> sort = {
        n, chunks.length, chunks.count, pass, passes.launches, passes.are_even, passes.descending};
    const auto launch = [&](const char* kernel, std::uint64_t groups, const auto&... extra) {
      call.launch(program, kernel, groups, Words(sort), present, varying, counts, of_tiles, extra...);
    };
    if (pass == 0 || !looks_back) {
      launch("count_digits", chunks.count);
      call.launch(program, "scan_digits", counted, static_cast<std::uint32_t>(chunks.count), counts, totals,
                  pass == 0 ? varying : nullptr);
    }
    if (is_cpu) {
      launch("move_by_digit", chunks.count, totals);
    } else {
      launch("move_by_digit", tiles, totals, prefetch_distance(call, *keys.input) / 4);
    }
  }
}

/// The keys or the values, with the names that the caller knows them by.
struct Sortable {
  const AnyInput& input;
  const char* input_name;
  /// Null for a new array.
  const AnyArray* out;
  const char* out_name;
};

void require_fits(const Sortable& part) {
  if (part.out == nullptr) return;
  if (part.out->type() != part.input.type() || part.out->size() != part.input.size()) {
    throw UsageError(std::string(part.out_name) + ": it has " + std::to_string(part.out->size()) + " of " +
                     part.out->type().name() + ", but " + part.input_name + " has " +
                     std::to_string(part.input.size()) + " of " + part.input.type().name());
  }
}

/// `parts` is the keys and then any values, and so is the result.
std::vector<AnyArray> run_sort(const Queue& queue, const std::vector<Sortable>& parts,
                               const SortOptions& options) {
  const Sortable& keys = parts.front();
  require_ordered(keys.input.type(), "keys");
  require_same_size("values", parts.back().input.size(), "keys", keys.input.size());
  for (const Sortable& part : parts) require_fits(part);

  const Node rows = present_with(node_of(keys.input), node_of(parts.back().input));
  std::optional<Call> in_progress(std::in_place, queue, options.after);
  Call& call = *in_progress;
  for (const Sortable& part : parts) call.reads(node_of(part.input), part.input_name);
  bool in_place = false;
  for (const Sortable& part : parts) {
    if (part.out == nullptr) continue;
    call.writes(*part.out, part.out_name, Use::in_place);
    for (const Sortable& read : parts) in_place |= is_in_place(*node_of(read.input), *part.out);
  }

  // No pass can work in place, so for that their number must be even.
  const auto passes = static_cast<unsigned>(round_up(keys.input.type().size(), in_place ? 2 : 1));
  const Route key_route(call, rows, keys.out, passes);
  std::optional<Route> value_route;
  if (parts.size() > 1) value_route.emplace(call, node_of(parts.back().input), parts.back().out, passes);
  check_ids(call);
  const AnyArray present = call.new_result(Scalar::u64, 1);
  run_passes(call, key_route, value_route, {passes, in_place, options.descending}, Access::memory(present));

  std::vector<AnyArray> results = {call.finish(key_route.result)};
  if (value_route) results.push_back(call.finish(value_route->result));
  if (!rows->leaves_out()) return results;

  // Only the device knows how long the results are. The queue must be free while we wait for it.
  const AnyArray counted = call.finish(present);
  in_progress.reset();
  std::uint64_t count = 0;
  counted.read(&count);
  for (AnyArray& result : results) result = result.slice(0, count);
  return results;
}

}  // namespace

Sorted sort_in_scratch(Call& call, const Node& keys, const Node& values, bool descending,
                       std::optional<std::uint64_t> greatest) {
  const auto passes =
      static_cast<unsigned>(greatest ? divide_up(std::bit_width(*greatest | 1U), 8) : keys->type.size());
  Sorted sorted = {call.scratch_array(keys->type, keys->size), std::nullopt,
                   call.scratch_array(Scalar::u64, 1)};
  std::optional<Route> value_route;
  if (values) {
    sorted.values = call.scratch_array(values->type, values->size);
    value_route.emplace(call, values, &*sorted.values, passes);
  }
  run_passes(call, Route(call, keys, &sorted.keys, passes), value_route, {passes, false, descending},
             Access::memory(sorted.present));
  return sorted;
}

}  // namespace detail

AnyArray sort(const Queue& queue, const AnyInput& keys, const SortOptions& options) {
  return detail::run_sort(queue, {{keys, "keys", nullptr, ""}}, options).front();
}

AnyArray sort_into(const Queue& queue, const AnyInput& keys, const AnyArray& out,
                   const SortOptions& options) {
  return detail::run_sort(queue, {{keys, "keys", &out, "out"}}, options).front();
}

SortedPairs<AnyArray, AnyArray> sort_by_key(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                                            const SortOptions& options) {
  const auto sorted =
      detail::run_sort(queue, {{keys, "keys", nullptr, ""}, {values, "values", nullptr, ""}}, options);
  return {sorted[0], sorted[1]};
}

SortedPairs<AnyArray, AnyArray> sort_by_key_into(const Queue& queue, const AnyInput& keys,
                                                 const AnyInput& values, const AnyArray& keys_out,
                                                 const AnyArray& values_out, const SortOptions& options) {
  const auto sorted = detail::run_sort(
      queue, {{keys, "keys", &keys_out, "keys_out"}, {values, "values", &values_out, "values_out"}}, options);
  return {sorted[0], sorted[1]};
}

}  // namespace cltally
