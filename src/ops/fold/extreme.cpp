#include "ops/fold/extreme.hpp"

#include "core/layout.hpp"
#include "ops/fold/fold.hpp"

namespace cltally {
namespace detail {
namespace {

struct Record {
  std::uint64_t position;
  std::uint64_t id;
  std::uint64_t bits;
};

AnyArray new_record(Call& call) {
  return call.new_result(Scalar::u64, sizeof(Record) / sizeof(std::uint64_t));
}

Future<std::optional<Value>> find_value(const Queue& queue, const AnyInput& values, Reduction sought,
                                        const WaitList& after) {
  FutureExtremum<Value> future = find_extreme(queue, in_memory_order(node_of(values)), sought, after);
  return Futures::map(std::move(future), [](const std::optional<Extremum<Value>>& found) {
    return found ? std::optional(found->value) : std::nullopt;
  });
}

}  // namespace

FutureExtremum<Value> find_extreme(const Queue& queue, const Node& values, Reduction sought,
                                   const WaitList& after) {
  require_ordered(values->type, "values");
  Call call(queue, after);
  call.reads(values, "values");
  const AnyArray record = new_record(call);
  launch_fold(call, {.terms = values, .op = sought, .delivery = Delivery::extremum}, {record});
  return future_extremum(call.finish(record), *values);
}

void require_ordered(Type type, const char* argument) {
  if (type.lanes() == 1) return;
  throw UsageError(std::string(argument) + ": " + type.name() +
                   " has no order; give a key, such as transform<float>(points, \"x.z\")");
}

AnyArray add_argmax(Call& call, Program& program, const Node& key) {
  AnyArray record = new_record(call);
  program.input("key", key).output("record", {record});
  program.define({{"SEEK_LOWEST", false}, {"ZEROS_TIE", true}, {"WRITES_RECORD", true}, {"COLUMNS", 1}});
  program.file("accumulators/extreme_position.cl", "key");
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

Future<std::optional<Value>> min(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  return detail::find_value(queue, values, Reduction::min, options.after);
}

Future<std::optional<Value>> max(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  return detail::find_value(queue, values, Reduction::max, options.after);
}

FutureExtremum<Value> argmin(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  return detail::find_extreme(queue, detail::node_of(values), Reduction::argmin, options.after);
}

FutureExtremum<Value> argmax(const Queue& queue, const AnyInput& values, const ExtremeOptions& options) {
  return detail::find_extreme(queue, detail::node_of(values), Reduction::argmax, options.after);
}

}  // namespace cltally
