#include "cltally/expand.hpp"

#include <string>

#include "ops/select/selecting.hpp"
#include "ops/select/tuning.hpp"

namespace cltally {
namespace detail {
namespace {

/// A group starts by skipping part of a chunk, so chunks are shorter than its share.
constexpr std::uint64_t chunks_per_group = 4;

KernelTuning expand_tuning(const Call& call) {
  return tuning_of(Rearranging::expand, call.tuning(), call.path());
}

/// The kernel sets the first argument, `k`, for each record. See src/ops/select/expand.cl.
Node record_node(const AnyInput& values, const RecordColumn& column) {
  Expression value = column.value;
  value.arguments.insert(value.arguments.begin(), Argument("k", Value(std::uint64_t{0})));
  return node_of(transform(values, column.type, std::move(value)));
}

std::uint64_t record_capacity(const std::vector<RecordColumn>& columns, const ExpandOptions& options) {
  if (columns.empty()) throw UsageError("columns: a record needs at least one");
  std::vector<std::optional<AnyArray>> arrays;
  for (const RecordColumn& column : columns) {
    require_holds(column.into, column.type, "into");
    arrays.push_back(column.into);
  }
  const auto capacity = checked_capacity(arrays, options.capacity);
  if (!capacity) throw UsageError("capacity: it must be given unless a column has an into");
  return *capacity;
}

void launch_expansion(Call& call, const Program& program, std::uint64_t n, std::uint64_t capacity) {
  const std::uint64_t tile = program.shape().tile();
  const std::uint64_t most_groups = group_limit(call, expand_tuning(call));
  const Chunks chunks = split(call, n, tile, most_groups * chunks_per_group);
  const auto count = static_cast<std::uint32_t>(chunks.count);
  const Buffer first_slots = call.scratch((chunks.count + 1) * sizeof(std::uint64_t));
  call.launch(program, "count_records", chunks.count, n, chunks.length, first_slots);
  call.launch(program, "place_chunks", 1, count, first_slots);
  if (capacity == 0) return;
  const std::uint64_t groups = split(call, n + capacity, tile, most_groups).count;
  call.launch(program, "write_records", groups, n, chunks.length, count, first_slots, capacity);
}

Selection run_expand(const Queue& queue, const AnyInput& values, const Expression& count,
                     const std::vector<RecordColumn>& columns, const ExpandOptions& options) {
  const std::uint64_t capacity = record_capacity(columns, options);
  const Node counts = node_of(transform(values, Scalar::i64, count));
  std::vector<Node> records;
  records.reserve(columns.size());
  for (const RecordColumn& column : columns) records.push_back(record_node(values, column));

  Call call(queue, options.after);
  call.reads(counts, "values");
  for (const Node& record : records) call.reads(record, "values");
  for (const RecordColumn& column : columns) {
    if (column.into) call.writes(column.into->slice(0, capacity), "into");
  }

  // A slot for each item, and the padded space to scan them in.
  const LocalNeed need = {.per_work_item = 18, .per_packet = 9, .per_item = 8};
  Program program(shape_for(call, expand_tuning(call), counts->widest(), need));
  Filling filling = {{}, call.new_result(Scalar::u64, 1), capacity};
  program.input("term", node_of(values)).input("count", counts).output("needed", {filling.needed});
  std::string list;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const RecordColumn& column = columns[k];
    const std::string output = "into" + std::to_string(k);
    const std::string input = "record" + std::to_string(k);
    filling.columns.push_back(column.into ? *column.into : call.new_result(column.type, capacity));
    program.input(input, records[k]).stored_output(output, {filling.columns.back()});
    list.append("DO(").append(output).append(", ").append(input).append(")");
  }
  program.define("COLUMNS(DO)", list)
      .file(call.path() == Path::cpu ? "select/cpu/expand.cl" : "select/gpu/expand.cl");

  check_ids(call);
  launch_expansion(call, program, values.size(), capacity);
  return finish_selection(call, std::move(filling));
}

}  // namespace
}  // namespace detail

Selection expand(const Queue& queue, const AnyInput& values, const Expression& count,
                 const std::vector<RecordColumn>& columns, const ExpandOptions& options) {
  return detail::run_expand(queue, values, count, columns, options);
}

}  // namespace cltally
