#include "cltally/partition.hpp"

#include "ops/select/selecting.hpp"
#include "ops/select/tuning.hpp"

namespace cltally {
namespace detail {
namespace {

Side side_of(const AnyInput& values, const PartitionOptions& options, bool is_rest) {
  std::vector<Column> columns;
  columns.reserve(options.columns.size());
  for (const PartitionColumn& column : options.columns) {
    columns.push_back({column.from, is_rest ? column.rest : column.matching});
  }
  return checked_side(values, std::move(columns), std::nullopt, is_rest ? "rest" : "matching");
}

Partitioned run_partition(const Queue& queue, const AnyInput& values, const Expression& test,
                          const PartitionOptions& options) {
  const Side matching = side_of(values, options, false);
  const Side rest = side_of(values, options, true);
  const Node terms = complete_rows(values, matching);
  const Node where = predicate_node(terms, test);
  Call call(queue, options.after);
  call.reads(where, "values");
  declare_reads(call, matching);
  declare_writes(call, matching);
  declare_writes(call, rest);

  const KernelTuning tuning = tuning_of(Rearranging::partition, call.tuning(), call.path());
  Program program = marking_program(select_shape(call, tuning, *terms, matching), terms, where);
  const bool in_one_pass = selects_in_one_pass(call);
  // Otherwise each side is a select of its own.
  Program rest_program = program;
  Filling first = add_side(call, program, terms, matching);
  Filling second = add_side(call, in_one_pass ? program : rest_program, terms, rest, in_one_pass);
  check_ids(call);
  if (in_one_pass) {
    select_in_one_pass(call, program, "select/gpu/select_both_sides.cl", *terms, 2, matching.capacity,
                       rest.capacity);
  } else if (call.path() == Path::cpu) {
    const SpanSelect spans(call, *terms, program.shape());
    spans.run(call, program, false, matching.capacity, nullptr);
    spans.run(call, rest_program, true, rest.capacity, nullptr);
  } else {
    const MarkedRounds rounds(call, *terms, program.shape());
    rounds.run(call, program.file("select/gpu/select.cl"), false, nullptr, matching.capacity);
    rounds.run(call, rest_program.file("select/gpu/select.cl"), true, nullptr, rest.capacity);
  }
  return {finish_selection(call, std::move(first)), finish_selection(call, std::move(second))};
}

}  // namespace
}  // namespace detail

Partitioned partition(const Queue& queue, const AnyInput& values, const Expression& where,
                      const PartitionOptions& options) {
  return detail::run_partition(queue, values, where, options);
}

}  // namespace cltally
