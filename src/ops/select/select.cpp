#include "cltally/select.hpp"

#include <algorithm>

#include "cltally/runs.hpp"
#include "cltally/total.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/select/selecting.hpp"

namespace cltally {
namespace detail {
namespace {

/// Each group's highest element, for `finish_highest`.
struct Highest {
  Buffer totals;
  std::uint64_t count;
};

Highest launch_select(Call& call, Program& program, const InputNode& terms, std::uint64_t capacity,
                      bool with_argmax) {
  const auto make_highest = [&](std::uint64_t groups) {
    return Highest{with_argmax ? call.scratch(groups * extreme_total_size) : nullptr, groups};
  };
  if (selects_in_one_pass(call)) {
    Highest highest = make_highest(tile_count(terms.size, program.shape()));
    select_in_one_pass(call, program, "select/gpu/select_in_one_pass.cl", terms, 1, capacity, highest.totals);
    return highest;
  }
  if (call.path() == Path::cpu) {
    const SpanSelect spans(call, terms, program.shape());
    Highest highest = make_highest(spans.workers());
    spans.run(call, program, false, capacity, highest.totals);
    return highest;
  }
  const MarkedRounds rounds(call, terms, program.shape());
  Highest highest = make_highest(rounds.chunks());
  rounds.run(call, program.file("select/gpu/select.cl"), false, highest.totals, capacity);
  return highest;
}

struct Outcome {
  Selection selection;
  std::optional<FutureExtremum<Value>> highest;
};

struct Key {
  Type type;
  const Expression& expression;
};

/// `argmax` is null without one, and `test` for unique.
Outcome run_select(const Queue& queue, const AnyInput& values, const Key* argmax, const Expression* test,
                   const SelectOptions& options) {
  const Side side = checked_side(values, options.columns, options.capacity, "into");
  const Node terms = complete_rows(values, side);
  const Node where = test != nullptr ? predicate_node(terms, *test) : nullptr;
  const Node key = argmax != nullptr
                       ? node_of(transform(Access::make<AnyInput>(terms), argmax->type, argmax->expression))
                       : nullptr;
  Call call(queue, options.after);
  call.reads(where ? where : terms, "values");
  if (key) call.reads(key, "values");
  declare_reads(call, side);
  declare_writes(call, side);

  const Shape shape = select_shape(call, call.tuning().select, *terms, side);
  Program program = marking_program(shape, terms, where, key != nullptr);
  Filling filling = add_side(call, program, terms, side);
  std::optional<AnyArray> record;
  if (key) record = add_argmax(call, program, key);

  check_ids(call);
  if (!where) bridge_gaps(call, program, terms);
  const Highest highest = launch_select(call, program, *terms, side.capacity, key != nullptr);
  if (key)
    call.launch(program, "finish_highest", 1, highest.totals, static_cast<std::uint32_t>(highest.count));

  return {finish_selection(call, std::move(filling)),
          record ? std::optional(future_extremum(call.finish(*record), *key)) : std::nullopt};
}

}  // namespace
}  // namespace detail

std::uint64_t Selection::needed() const {
  std::uint64_t value = 0;
  needed_.read(&value);
  return value;
}

std::uint64_t Selection::count() const { return std::min(needed(), capacity_); }

const AnyArray& Selection::whole(std::size_t column) const { return detail::column_at(columns_, column); }

AnyArray Selection::kept(std::size_t column) const { return whole(column).slice(0, count()); }

AnyInput Selection::input(std::size_t column) const {
  const AnyArray& array = whole(column);
  return take(array.slice(0, std::min(capacity_, array.size())), needed_);
}

Selection select(const Queue& queue, const AnyInput& values, const Expression& where,
                 const SelectOptions& options) {
  return detail::run_select(queue, values, nullptr, &where, options).selection;
}

Selection select_positions(const Queue& queue, const AnyInput& values, const Expression& where,
                           const SelectPositionsOptions& options) {
  std::optional<Type> chosen = options.type;
  if (options.into) detail::settle_type(chosen, options.into->type());
  const Type type = chosen.value_or(Scalar::u64);
  detail::require_range(type, std::max<std::uint64_t>(values.size(), 1) - 1, "last position");
  const auto positions = detail::Access::make<AnyInput>(detail::positions_node(type, values.size()));
  return select(
      queue, values, where,
      {.columns = {{positions, options.into}}, .capacity = options.capacity, .after = options.after});
}

Selection unique(const Queue& queue, const AnyInput& values, const SelectOptions& options) {
  detail::require_ordered(values.type(), "values");
  return detail::run_select(queue, values, nullptr, nullptr, options).selection;
}

ArgmaxAndSelection<Value> argmax_and_select(const Queue& queue, const AnyInput& values, Type key_type,
                                            const Expression& key, const Expression& where,
                                            const SelectOptions& options) {
  detail::require_ordered(key_type, "key");
  const detail::Key highest = {key_type, key};
  auto outcome = detail::run_select(queue, values, &highest, &where, options);
  return {std::move(outcome.highest).value(), std::move(outcome.selection)};
}

}  // namespace cltally
