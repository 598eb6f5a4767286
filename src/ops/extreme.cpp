#include "ops/extreme.hpp"

#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

struct Record {
  std::uint64_t position;
  std::uint64_t id;
  std::uint64_t bits;
};

Future<std::optional<Value>> value_only(FutureExtremum<Value> future) {
  return Futures::map(std::move(future), [](const std::optional<Extremum<Value>>& found) {
    return found ? std::optional(found->value) : std::nullopt;
  });
}

}  // namespace

FutureExtremum<Value> find_extreme(const Queue& queue, const AnyInput& values, const ExtremeOptions& options,
                                   Ranking ranking) {
  require_ordered(values.type(), "values");
  const Node terms = node_of(values);
  Call call(queue, options.after);
  call.reads(terms, "values");
  check_ids(call);

  Program program(
      shape_for(call, call.tuning().reduce, terms->widest(), {.per_work_item = extreme_total_size}));
  program.input("term", terms);
  const AnyArray record = add_extreme(call, program, "term", ranking);
  if (call.path() == Path::cpu) program.define("BLOCK", 4 * call.tuning().block);
  program.file(reduce_file(call, "cpu/extreme.cl"));
  run_reduce(call, program, terms->size, extreme_total_size);
  return future_extremum(call.finish(record), *terms);
}

void require_ordered(Type type, const char* argument) {
  if (type.lanes() == 1) return;
  throw UsageError(std::string(argument) + ": " + type.name() +
                   " has no order; give a key, such as transform<float>(points, \"x.z\")");
}

AnyArray add_extreme(Call& call, Program& program, const char* operand, Ranking ranking) {
  AnyArray record = call.new_result(Scalar::u64, sizeof(Record) / sizeof(std::uint64_t));
  program.output("record", {record}).define("SEEK_LOWEST", ranking.seek_lowest);
  program.define("ZEROS_TIE", ranking.zeros_tie).file("monoids/extreme.cl", operand);
  return record;
}

FutureExtremum<Value> future_extremum(const AnyArray& record, const InputNode& ranked) {
  const auto read = [type = ranked.type, has_id = ranked.id_type().has_value()](const AnyArray& array) {
    Record found{};
    array.read(&found);
    if (found.position == UINT64_MAX) return std::optional<Extremum<Value>>();
    return std::optional(Extremum<Value>{found.position, has_id ? std::optional(found.id) : std::nullopt,
                                         Value(type, &found.bits)});
  };
  return Futures::make(record, read);
}

}  // namespace detail

// Integers have one zero, so their min and argmin share a program.
Future<std::optional<Value>> min(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  const detail::Ranking ranking = {.seek_lowest = true, .zeros_tie = !values.type().is_float()};
  return detail::value_only(detail::find_extreme(queue, values, options, ranking));
}

Future<std::optional<Value>> max(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  const detail::Ranking ranking = {.seek_lowest = false, .zeros_tie = !values.type().is_float()};
  return detail::value_only(detail::find_extreme(queue, values, options, ranking));
}

FutureExtremum<Value> argmin(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  return detail::find_extreme(queue, values, options, {.seek_lowest = true, .zeros_tie = true});
}

FutureExtremum<Value> argmax(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  return detail::find_extreme(queue, values, options, {.seek_lowest = false, .zeros_tie = true});
}

}  // namespace cltally
