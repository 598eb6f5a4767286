#include "cltally/sort.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "core/support.hpp"
#include "core/types.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/sort/sort.hpp"
#include "ops/sort/tuning.hpp"
#include "ops/work.hpp"

namespace cltally {
namespace detail {
namespace {

/// See src/ops/sort/digits.cl.
constexpr std::uint32_t digits = 256;

std::uint32_t digit_flip(Type key, std::uint32_t byte, bool descending) {
  const bool has_sign = key.is_signed() && !key.is_float() && byte + 1 == key.size();
  return (has_sign ? digits / 2 : 0) ^ (descending ? digits - 1 : 0);
}

/// The keys or the values. Passes write to two arrays in turn, and the last writes to the result.
class Route {
 public:
  Route(Call& call, Node input, const AnyArray* out, unsigned passes)
      : input_(std::move(input)),
        result_(out != nullptr ? *out : call.new_result(input_->type, input_->size)),
        stops_(passes, result_) {
    const auto new_stop = [&] { return call.scratch_array(input_->type, input_->size); };
    const AnyArray spare = passes > 1 ? new_stop() : result_;
    const AnyArray other = passes > 2 && !Access::memory(result_)->kernels_may_read() ? new_stop() : result_;
    for (unsigned pass = 0; pass + 1 < passes; ++pass)
      stops_[pass] = (passes - pass) % 2 == 0 ? spare : other;
  }

  [[nodiscard]] Node from(unsigned pass) const { return pass == 0 ? input_ : node_of(stops_[pass - 1]); }
  [[nodiscard]] const AnyArray& to(unsigned pass) const { return stops_[pass]; }
  [[nodiscard]] const AnyArray& result() const { return result_; }

 private:
  Node input_;
  AnyArray result_;
  std::vector<AnyArray> stops_;
};

/// For SortSpace in src/ops/sort/gpu/sort.cl.
Shape sort_shape(const Call& call, const KernelTuning& tuning, std::size_t widest, std::size_t slot_size) {
  const std::uint64_t team_bytes = digits * sizeof(std::uint32_t) * (call.path() == Path::nvidia ? 1 : 2);
  const LocalNeed need = {
      .per_group = digits * slot_size + team_bytes, .per_work_item = team_bytes / 32, .per_item = widest};
  return shape_for(call, tuning, widest, need);
}

/// `present` gets the number of keys that are not absent.
void run_passes(Call& call, const Route& keys, const std::optional<Route>& values, unsigned passes,
                bool descending, const Buffer& present) {
  const std::uint64_t n = keys.result().size();
  const std::size_t key_size = keys.result().type().size();
  const bool is_long = n > UINT32_MAX;
  const bool is_cpu = call.path() == Path::cpu;
  const std::size_t slot_size = is_long ? 8 : 4;
  const KernelTuning tuning = sort_tuning(call.tuning(), call.path());
  const Shape shape = sort_shape(
      call, tuning, std::max(key_size, values ? bits_type(values->result().type()).size() : 0), slot_size);
  const Chunks chunks = split(call, n, shape, tuning);
  const auto chunk_count = static_cast<std::uint32_t>(chunks.count);
  const std::uint64_t tiles = std::max<std::uint64_t>(divide_up(n, shape.tile()), 1);

  const Buffer counts = call.scratch(chunks.count * digits * slot_size);
  const Buffer totals = call.scratch(digits * slot_size);
  const Buffer before_tiles = is_cpu ? nullptr : call.scratch(tiles * digits * sizeof(std::uint32_t));
  for (unsigned pass = 0; pass < passes; ++pass) {
    Program program(shape);
    program.input("term", keys.from(pass)).output("sorted_keys", {keys.to(pass)});
    if (values) program.input("value", values->from(pass)).stored_output("sorted_values", {values->to(pass)});
    program.define("WITH_VALUES", values.has_value()).define("LONG_INPUT", is_long);
    program.file(is_cpu ? "sort/cpu/sort.cl" : "sort/gpu/sort.cl");

    const auto byte = static_cast<std::uint32_t>(pass % key_size);
    const std::uint32_t flip = digit_flip(keys.result().type(), byte, descending);
    const Buffer remaining = pass == 0 ? nullptr : present;
    const Buffer moved = pass == 0 ? present : nullptr;
    const auto launch = [&](const char* kernel, std::uint64_t groups, const auto&... extra) {
      call.launch(program, kernel, groups, n, remaining, byte, extra...);
    };
    if (is_cpu) {
      launch("count_digits", chunks.count, chunks.length, counts);
      call.launch(program, "scan_digits", digits, chunk_count, counts, totals);
      launch("move_by_digit", chunks.count, flip, chunks.length, counts, totals, moved);
    } else {
      launch("count_digits", chunks.count, chunks.length, counts, before_tiles);
      call.launch(program, "scan_digits", digits, chunk_count, counts, totals);
      launch("move_by_digit", tiles, flip, static_cast<std::uint32_t>(chunks.length / shape.tile()),
             chunk_count, counts, totals, moved, before_tiles,
             values ? 0 : prefetch_distance(call, *keys.from(pass)) / 2);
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
  for (const Sortable& part : parts) {
    if (part.out != nullptr) call.writes(*part.out, part.out_name, Use::in_place);
  }

  // No pass can work in place, so for that a byte's one pass runs twice.
  const auto passes =
      static_cast<unsigned>(std::max<std::size_t>(keys.input.type().size(), keys.out != nullptr ? 2 : 1));
  const Route key_route(call, rows, keys.out, passes);
  std::optional<Route> value_route;
  if (parts.size() > 1) value_route.emplace(call, node_of(parts.back().input), parts.back().out, passes);
  check_ids(call);
  const AnyArray present = call.new_result(Scalar::u64, 1);
  run_passes(call, key_route, value_route, passes, options.descending, Access::memory(present));

  std::vector<AnyArray> results = {call.finish(key_route.result())};
  if (value_route) results.push_back(call.finish(value_route->result()));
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
  run_passes(call, Route(call, keys, &sorted.keys, passes), value_route, passes, descending,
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
