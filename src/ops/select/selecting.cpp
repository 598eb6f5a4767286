#include "ops/select/selecting.hpp"

#include <string>

#include "core/types.hpp"
#include "ops/fold/extreme.hpp"

namespace cltally::detail {
namespace {

/// A span's count must fit in 16 bits, and a tile has up to 32 elements.
constexpr std::uint64_t max_span_tiles = 1024;

}  // namespace

void require_holds(const std::optional<AnyArray>& into, Type type, const char* argument) {
  if (!into || into->type() == type) return;
  throw UsageError(std::string(argument) + ": it holds " + into->type().name() + ", but its column is of " +
                   type.name());
}

void require_range(Type type, std::uint64_t greatest, const char* what) {
  require_indices(type, 0, "type");
  const std::size_t bits = 8 * type.size() - (type.is_signed() ? 1 : 0);
  if (bits < 64 && greatest >> bits != 0) {
    throw UsageError("type: " + type.name() + " cannot hold the input's " + what + ", " +
                     std::to_string(greatest));
  }
}

std::optional<std::uint64_t> checked_capacity(const std::vector<std::optional<AnyArray>>& arrays,
                                              std::optional<std::uint64_t> wanted) {
  std::optional<std::uint64_t> room;
  for (const auto& array : arrays) {
    if (array) room = std::min(room.value_or(UINT64_MAX), array->size());
  }
  if (wanted && room && *wanted > *room) {
    throw UsageError("capacity: " + std::to_string(*wanted) + " is more than the " + std::to_string(*room) +
                     " elements of into");
  }
  return wanted ? wanted : room;
}

Side checked_side(const AnyInput& values, std::vector<Column> columns, std::optional<std::uint64_t> capacity,
                  const char* argument) {
  if (columns.empty()) columns.resize(1);
  std::vector<std::optional<AnyArray>> arrays;
  for (const Column& column : columns) {
    const AnyInput& from = column.from ? *column.from : values;
    if (from.size() != values.size()) {
      throw UsageError("from: a column has " + std::to_string(from.size()) + " elements, but values has " +
                       std::to_string(values.size()));
    }
    require_holds(column.into, from.type(), argument);
    arrays.push_back(column.into);
  }
  return {std::move(columns), checked_capacity(arrays, capacity).value_or(values.size()), argument};
}

Node complete_rows(const AnyInput& values, const Side& side) {
  Node rows = node_of(values);
  for (const Column& column : side.columns) {
    if (column.from) rows = present_with(rows, node_of(*column.from));
  }
  return rows;
}

void declare_reads(Call& call, const Side& side) {
  for (const Column& column : side.columns) {
    if (column.from) call.reads(node_of(*column.from), "from");
  }
}

void declare_writes(Call& call, const Side& side) {
  for (const Column& column : side.columns) {
    if (column.into) call.writes(column.into->slice(0, side.capacity), side.argument);
  }
}

Shape select_shape(const Call& call, const KernelTuning& tuning, const InputNode& terms, const Side& side) {
  LocalNeed need = {.per_work_item = call.path() == Path::nvidia ? 1 : 5 + extreme_total_size,
                    .per_item = sizeof(std::uint16_t)};
  if (!selects_in_one_pass(call)) {
    need.per_packet = 5;
    return shape_for(call, tuning, terms.widest(), need);
  }
  const std::uint64_t packed = (side.has_column(true) ? bits_type(terms.type).size() : 0) +
                               (side.has_column(false) ? need.per_item : 0);
  // The portable look-back has a count for each work-item.
  if (call.path() == Path::portable) need.per_work_item += sizeof(std::uint64_t);
  // The ranks, 5 bytes a packet, share this memory.
  need.per_item = std::max<std::uint64_t>(packed, terms.widest() > 4 ? 5 : 2);
  return shape_for(call, call.path() == Path::nvidia ? tuning : call.tuning().select_tiles, terms.widest(),
                   need);
}

Program marking_program(Shape shape, const Node& terms, const Node& where, bool with_argmax) {
  Program program(shape);
  program.input("term", terms).define("KEEPS_RUN_HEADS", where == nullptr).define("WITH_ARGMAX", with_argmax);
  if (where) program.input("where", where);
  return program;
}

void bridge_gaps(Call& call, Program& program, const Node& terms) {
  const bool with_gaps = terms->may_have_absent();
  program.define("WITH_GAPS", with_gaps);
  if (!with_gaps) return;

  // See src/ops/select/gap_table.cl.
  constexpr std::uint64_t block = 256;
  constexpr std::uint64_t most_levels = 5;
  const AnyArray table = call.scratch_array(Scalar::u64, 2 + terms->size / (block - 1) + most_levels);
  Program finder({.group = program.shape().group});
  finder.input("term", terms).define("GAP_BLOCK", block).file("select/find_gaps.cl");
  std::uint64_t below = 0;
  for (std::uint64_t count = terms->size; count > block; count = divide_up(count, block)) {
    const std::uint64_t groups = divide_up(count, block * finder.shape().group);
    call.launch(finder, "find_gaps", groups, Access::memory(table), below, count);
    below = below == 0 ? 1 : below + count;
  }
  program.input("gaps", node_of(table)).define("GAP_BLOCK", block);
}

Filling add_side(Call& call, Program& program, const Node& terms, const Side& side, bool is_second) {
  const std::string prefix = is_second ? "rest_" : "";
  Filling filling = {{}, call.new_result(Scalar::u64, 1), side.capacity};
  program.output(prefix + "needed", {filling.needed});
  std::string tested;
  std::string others;
  for (const Column& column : side.columns) {
    const Node from = column.from ? node_of(*column.from) : terms;
    const std::string output = prefix + "into" + std::to_string(filling.columns.size());
    const std::string input = column.from ? "from" + std::to_string(filling.columns.size()) : "term";
    filling.columns.push_back(column.into ? *column.into
                                          : call.new_result(from->type, std::min(side.capacity, from->size)));
    program.stored_output(output, {filling.columns.back()});
    if (column.from && !is_second) program.input(input, from);
    (column.from ? others : tested).append("DO(").append(output).append(", ").append(input).append(")");
  }
  if (is_second) {
    program.define("TESTED_REST_COLUMNS(DO)", tested).define("OTHER_REST_COLUMNS(DO)", others);
  } else {
    program.define("TESTED_COLUMNS(DO)", tested).define("HAS_TESTED_COLUMNS", !tested.empty());
    program.define("OTHER_COLUMNS(DO)", others).define("HAS_OTHER_COLUMNS", !others.empty());
  }
  return filling;
}

Selection finish_selection(Call& call, Filling filling) {
  for (AnyArray& array : filling.columns) array = call.finish(array);
  return Access::make<Selection>(std::move(filling.columns), call.finish(filling.needed), filling.capacity);
}

SpanSelect::SpanSelect(const Call& call, const InputNode& terms, const Shape& shape)
    : n_(terms.size),
      term_bytes_(terms.type.size()),
      span_tiles_(std::clamp<std::uint64_t>(call.tuning().span_bytes / (shape.tile() * terms.widest()), 1,
                                            max_span_tiles)),
      spans_(std::max<std::uint64_t>(divide_up(n_, span_tiles_ * shape.tile()), 1)),
      workers_(std::min<std::uint64_t>(spans_, call.facts().device.compute_units)) {}

void SpanSelect::run(Call& call, Program& program, bool keeps_rest, std::uint64_t capacity,
                     const Buffer& highest) const {
  const Buffer ticket = call.scratch(sizeof(std::uint32_t), Contents::zeros);
  const Buffer state = tile_state(call, program, spans_, sizeof(std::uint16_t));
  program.define("SPAN_TILES", span_tiles_).define("TERM_BYTES", term_bytes_);
  program.define("MIN_UNCACHED_BYTES", call.tuning().min_uncached_bytes).file("select/cpu/select.cl");
  call.launch(program, "select_spans", workers_, n_, static_cast<std::uint32_t>(spans_), ticket, state,
              keeps_rest, capacity, highest);
}

MarkedRounds::MarkedRounds(Call& call, const InputNode& terms, const Shape& shape) : n_(terms.size) {
  const auto mark_bytes = [&](std::uint64_t elements) {
    return elements / shape.items() * divide_up(shape.items(), 8);
  };
  // Rounds keep the marks well under 1% of the input.
  const std::uint64_t budget = std::max(n_ * terms.type.size() / 200, call.tuning().min_mark_bytes);
  const std::uint64_t rounds = std::max<std::uint64_t>(divide_up(mark_bytes(n_), budget), 1);
  round_ = split(call, divide_up(n_, rounds), shape.tile(), group_limit(call, call.tuning().select));
  chunks_ = std::max<std::uint64_t>(divide_up(n_, round_.length), 1);
  marks_ = call.scratch(mark_bytes(round_.count * round_.length));
  counts_ = call.scratch(chunks_ * sizeof(std::uint32_t));
}

const AnyArray& column_at(const std::vector<AnyArray>& columns, std::size_t column) {
  if (column >= columns.size()) {
    throw UsageError("column: there is no column " + std::to_string(column) + " among " +
                     std::to_string(columns.size()));
  }
  return columns[column];
}

}  // namespace cltally::detail
