#include "cltally/select.hpp"

#include <algorithm>

#include "ops/extreme.hpp"
#include "ops/work.hpp"
#include "runtime/support.hpp"

namespace cltally {
namespace detail {
namespace {

struct Select {
  Node terms;
  Node where;
  /// Null without an argmax.
  Node key;
  std::vector<Column> columns;
  std::uint64_t capacity;

  [[nodiscard]] bool has_column(bool tested) const {
    return std::ranges::any_of(columns, [&](const Column& column) { return !column.from == tested; });
  }
};

std::uint64_t checked_capacity(const AnyInput& values, const SelectOptions& options) {
  std::optional<std::uint64_t> room;
  for (const Column& column : options.columns) {
    const AnyInput& from = column.from ? *column.from : values;
    if (from.size() != values.size()) {
      throw UsageError("from: a column has " + std::to_string(from.size()) + " elements, but values has " +
                       std::to_string(values.size()));
    }
    if (!column.into) continue;
    if (column.into->type() != from.type()) {
      throw UsageError("into: it holds " + column.into->type().name() + ", but its column is of " +
                       from.type().name());
    }
    room = std::min(room.value_or(UINT64_MAX), column.into->size());
  }
  if (options.capacity && room && *options.capacity > *room) {
    throw UsageError("capacity: " + std::to_string(*options.capacity) + " is more than the " +
                     std::to_string(*room) + " elements of into");
  }
  return options.capacity.value_or(room.value_or(values.size()));
}

Shape select_shape(const Call& call, const Select& select) {
  LocalNeed need = {.per_work_item = 1, .per_item = sizeof(std::uint16_t)};
  if (call.path() == Path::nvidia) {
    const std::uint64_t packed = (select.has_column(true) ? select.terms->type.size() : 0) +
                                 (select.has_column(false) ? need.per_item : 0);
    // The ranks, 5 bytes a packet, share this memory.
    need.per_item = std::max<std::uint64_t>(packed, select.terms->widest() > 4 ? 5 : 2);
  } else {
    need.per_work_item = 5 + extreme_total_size;
    need.per_packet = 5;
  }
  return shape_for(call, call.tuning().select, select.terms->widest(), need);
}

/// Returns the arrays that the columns go to.
std::vector<AnyArray> add_columns(Call& call, Program& program, const Select& select) {
  std::vector<AnyArray> arrays;
  std::string tested;
  std::string others;
  for (const Column& column : select.columns) {
    const Node from = column.from ? node_of(*column.from) : select.terms;
    const std::string output = "into" + std::to_string(arrays.size());
    const std::string input = column.from ? "from" + std::to_string(arrays.size()) : "term";
    arrays.push_back(column.into ? *column.into
                                 : call.new_result(from->type, std::min(select.capacity, from->size)));
    program.output(output, {arrays.back()});
    if (column.from) program.input(input, from);
    (column.from ? others : tested).append("DO(").append(output).append(", ").append(input).append(")");
  }
  program.define("TESTED_COLUMNS(DO)", tested).define("HAS_TESTED_COLUMNS", !tested.empty());
  program.define("OTHER_COLUMNS(DO)", others).define("HAS_OTHER_COLUMNS", !others.empty());
  return arrays;
}

/// Each group's highest element, for `finish_reduce`.
struct Highest {
  Buffer totals;
  std::uint64_t count;
};

Highest make_highest(Call& call, const Select& select, std::uint64_t groups) {
  return {select.key ? call.scratch(groups * extreme_total_size) : nullptr, groups};
}

Highest select_in_one_pass(Call& call, Program& program, const Select& select) {
  const std::uint64_t n = select.terms->size;
  const bool is_long = n > UINT32_MAX;
  program.define("LONG_INPUT", is_long).file("gpu/select_in_one_pass.cl");
  const std::uint64_t tiles = std::max<std::uint64_t>(divide_up(n, program.shape().tile()), 1);
  Highest highest = make_highest(call, select, tiles);
  const Buffer board = look_back_board(call, tiles, is_long ? 8 : 4);
  call.launch(program, "select_tiles", tiles, n, select.capacity, board, board->uses(),
              prefetch_distance(call, *select.terms), highest.totals);
  return highest;
}

Highest select_by_marks(Call& call, Program& program, const Select& select) {
  program.file(call.path() == Path::cpu ? "cpu/select.cl" : "gpu/select.cl");
  const std::uint64_t n = select.terms->size;
  const Shape& shape = program.shape();
  const auto mark_bytes = [&](std::uint64_t elements) {
    return elements / shape.items() * divide_up(shape.items(), 8);
  };

  // Rounds keep the marks well under 1% of the input.
  const std::uint64_t budget = std::max(n * select.terms->type.size() / 200, call.tuning().min_mark_bytes);
  const std::uint64_t rounds = std::max<std::uint64_t>(divide_up(mark_bytes(n), budget), 1);
  const Chunks round =
      split(call, divide_up(n, rounds), shape.tile(), group_limit(call, call.tuning().select));
  const std::uint64_t chunks = std::max<std::uint64_t>(divide_up(n, round.length), 1);

  Highest highest = make_highest(call, select, chunks);
  const Buffer marks = call.scratch(mark_bytes(round.count * round.length));
  const Buffer counts = call.scratch(chunks * sizeof(std::uint32_t));
  for (std::uint64_t first = 0; first < chunks; first += round.count) {
    const std::uint64_t groups = std::min(round.count, chunks - first);
    const auto first_chunk = static_cast<std::uint32_t>(first);
    call.launch(program, "mark_chunks", groups, n, round.length, first_chunk, marks, counts, highest.totals);
    call.launch(program, "write_chunks", groups, n, round.length, first_chunk, marks, counts,
                select.capacity);
  }
  return highest;
}

struct Outcome {
  Selection selection;
  std::optional<FutureExtremum<Value>> highest;
};

Outcome run_select(const Queue& queue, const AnyInput& values, const Node& key, const Expression& where,
                   const SelectOptions& options) {
  const Node terms = node_of(values);
  const Select select = {terms, predicate_node(terms, where), key,
                         options.columns.empty() ? std::vector<Column>(1) : options.columns,
                         checked_capacity(values, options)};
  Call call(queue, options.after);
  call.reads(select.where, "values");
  if (key) call.reads(key, "values");
  for (const Column& column : select.columns) {
    if (column.from) call.reads(node_of(*column.from), "from");
  }
  for (const Column& column : select.columns) {
    if (column.into) call.writes(column.into->slice(0, select.capacity), "into");
  }

  Program program(select_shape(call, select));
  const AnyArray needed = call.new_result(Scalar::u64, 1);
  program.input("term", terms).input("where", select.where).output("needed", {needed});
  std::vector<AnyArray> arrays = add_columns(call, program, select);
  std::optional<AnyArray> record;
  program.define("WITH_ARGMAX", key != nullptr);
  if (key)
    record = add_extreme(call, program.input("key", key), "key", {.seek_lowest = false, .zeros_tie = true});

  check_ids(call);
  const Highest highest =
      (call.path() == Path::nvidia ? select_in_one_pass : select_by_marks)(call, program, select);
  if (key)
    call.launch(program, "finish_reduce", 1, highest.totals, static_cast<std::uint32_t>(highest.count));

  for (AnyArray& array : arrays) array = call.finish(array);
  auto count = Futures::make(call.finish(needed), [](const AnyArray& array) {
    std::uint64_t value = 0;
    array.read(&value);
    return value;
  });
  return {Access::make<Selection>(std::move(arrays), std::move(count), select.capacity),
          record ? std::optional(future_extremum(call.finish(*record), *key)) : std::nullopt};
}

}  // namespace
}  // namespace detail

std::uint64_t Selection::count() const { return std::min(needed(), capacity_); }

AnyArray Selection::kept(std::size_t column) const {
  if (column >= columns_.size()) {
    throw UsageError("column: there is no column " + std::to_string(column) + " among " +
                     std::to_string(columns_.size()));
  }
  return columns_[column].slice(0, count());
}

Selection select(const Queue& queue, const AnyInput& values, const Expression& where,
                 const SelectOptions& options) {
  return detail::run_select(queue, values, nullptr, where, options).selection;
}

ArgmaxAndSelection<Value> argmax_and_select(const Queue& queue, const AnyInput& values, Type key_type,
                                            const Expression& key, const Expression& where,
                                            const SelectOptions& options) {
  detail::require_ordered(key_type, "key");
  auto outcome =
      detail::run_select(queue, values, detail::node_of(transform(values, key_type, key)), where, options);
  return {std::move(outcome.highest).value(), std::move(outcome.selection)};
}

}  // namespace cltally
