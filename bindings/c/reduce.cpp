#include "arguments.hpp"
#include "cltally/dot.hpp"
#include "cltally/scan.hpp"
#include "cltally/sum.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

namespace {

[[noreturn]] void no_such_part(cltally_part part) {
  refuse("part", "this kind of result has no part " + std::to_string(part));
}

template <class T>
const T& found(const std::optional<T>& extreme) {
  if (!extreme) throw NoValue("there are no elements, so there is no extreme");
  return *extreme;
}

Value part_of(const Value& total, cltally_part part) {
  if (part != CLTALLY_PART_VALUE) no_such_part(part);
  return total;
}

Value part_of(const Extremum<Value>& extremum, cltally_part part) {
  if (part == CLTALLY_PART_POSITION) return extremum.position;
  if (part != CLTALLY_PART_ID) return part_of(extremum.value, part);
  if (!extremum.id) throw NoValue("the input was not gathered, so there is no id");
  return *extremum.id;
}

Value part_of(const Summary<Value>& summary, cltally_part part) {
  if (part == CLTALLY_PART_COUNT) return summary.count;
  if (part == CLTALLY_PART_MIN) return found(summary.min);
  if (part == CLTALLY_PART_MAX) return found(summary.max);
  return part_of(summary.sum, part);
}

template <class T>
Value part_of(const std::optional<T>& extreme, cltally_part part) {
  return part_of(found(extreme), part);
}

template <class Result>
cltally_status extreme(Result (*operation)(const Queue&, const AnyInput&, const ExtremeOptions&),
                       const cltally_queue* queue, const cltally_array* values,
                       const cltally_extreme_options* options, cltally_future** result) {
  return give(result, "result", [&] {
    return operation(queue_of(queue), input_of(values, "values"),
                     {.after = wait_list_of(options_of(options).after)});
  });
}

AnyArray running_sums(const Queue& queue, const AnyInput& values, const cltally_scan_options& given) {
  const ScanOptions options{.exclusive = given.exclusive != 0,
                            .initial = optional_value(given.initial, "initial"),
                            .type = optional_type(given.type),
                            .precision = precision_of(given.precision),
                            .after = wait_list_of(given.after)};
  return given.into != nullptr ? scan_into(queue, values, stored(given.into, "into"), options)
                               : scan(queue, values, options);
}

AnyArray custom_scan(const Queue& queue, const AnyInput& values, const cltally_scan_options& given) {
  if (given.type != CLTALLY_DEFAULT_TYPE || given.precision != CLTALLY_EXACT) {
    refuse("custom", "an operator takes neither a type nor a precision");
  }
  const Operator op = operator_of(given.custom, "custom");
  const OperatorScanOptions options{.exclusive = given.exclusive != 0,
                                    .initial = optional_value(given.initial, "initial"),
                                    .after = wait_list_of(given.after)};
  return given.into != nullptr ? scan_into(queue, values, op, stored(given.into, "into"), options)
                               : scan(queue, values, op, options);
}

}  // namespace

cltally_status cltally_future_part(const cltally_future* future, cltally_part part, cltally_type type,
                                   void* destination) {
  return guarded([&] {
    const Type wanted = type_from(type);
    if (destination == nullptr) refuse("destination", "it is null");
    const Value value = std::visit([&](const auto& held) { return part_of(held.get(), part); },
                                   required(future, "future").held);
    std::memcpy(destination, value.to(wanted).data(), wanted.size());
  });
}

cltally_status cltally_future_get(const cltally_future* future, cltally_type type, void* destination) {
  return cltally_future_part(future, CLTALLY_PART_VALUE, type, destination);
}

cltally_status cltally_future_wait(const cltally_future* future) {
  return guarded([&] { std::visit([](const auto& held) { held.wait(); }, required(future, "future").held); });
}

cltally_status cltally_future_event(const cltally_future* future, cl_event* event) {
  return answer(event, "event", [&] {
    return std::visit([](const auto& held) { return held.event().native(); },
                      required(future, "future").held);
  });
}

void cltally_future_release(cltally_future* future) { delete future; }

cltally_status cltally_sum(const cltally_queue* queue, const cltally_array* values,
                           const cltally_sum_options* options, cltally_future** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return sum(queue_of(queue), input_of(values, "values"),
               {.type = optional_type(given.type),
                .precision = precision_of(given.precision),
                .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_dot(const cltally_queue* queue, const cltally_array* a, const cltally_array* b,
                           const cltally_dot_options* options, cltally_future** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return dot(queue_of(queue), input_of(a, "a"), input_of(b, "b"),
               {.type = optional_type(given.type), .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_min(const cltally_queue* queue, const cltally_array* values,
                           const cltally_extreme_options* options, cltally_future** result) {
  return extreme<Future<std::optional<Value>>>(min, queue, values, options, result);
}

cltally_status cltally_max(const cltally_queue* queue, const cltally_array* values,
                           const cltally_extreme_options* options, cltally_future** result) {
  return extreme<Future<std::optional<Value>>>(max, queue, values, options, result);
}

cltally_status cltally_argmin(const cltally_queue* queue, const cltally_array* values,
                              const cltally_extreme_options* options, cltally_future** result) {
  return extreme<FutureExtremum<Value>>(argmin, queue, values, options, result);
}

cltally_status cltally_argmax(const cltally_queue* queue, const cltally_array* values,
                              const cltally_extreme_options* options, cltally_future** result) {
  return extreme<FutureExtremum<Value>>(argmax, queue, values, options, result);
}

cltally_status cltally_summarize(const cltally_queue* queue, const cltally_array* values,
                                 const cltally_summary_options* options, cltally_future** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return summarize(queue_of(queue), input_of(values, "values"),
                     {.type = optional_type(given.type), .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_reduce(const cltally_queue* queue, const cltally_array* values,
                              const cltally_operator* op, const cltally_reduce_options* options,
                              cltally_future** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    return reduce(queue_of(queue), input_of(values, "values"), operator_of(op, "op"),
                  {.initial = optional_value(given.initial, "initial"), .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_scan(const cltally_queue* queue, const cltally_array* values,
                            const cltally_scan_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const auto operation = given.custom != nullptr ? custom_scan : running_sums;
    return operation(queue_of(queue), input_of(values, "values"), given);
  });
}
