#include "cltally/operator.hpp"

#include "ops/fold.hpp"
#include "ops/sum.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {
namespace {

Value initial_as(Type type, const std::optional<Value>& initial) {
  constexpr std::array<std::byte, sizeof(cl_double16)> zeros{};
  return initial ? converted(*initial, type, "initial") : Value(type, zeros.data());
}

Fold whole_fold(const AnyInput& values, const Operator& op, const std::optional<Value>& initial) {
  const Node first = make_node({.file = "operands/initial.cl",
                                .type = values.type(),
                                .size = 1,
                                .arguments = {{"value", initial_as(values.type(), initial)},
                                              {"is_given", Value(std::uint32_t{initial.has_value()})}}});
  return {.terms = node_of(values), .op = op, .cut = first, .slots = 1};
}

AnyArray run_scan(const Queue& queue, const AnyInput& values, const Operator& op, const AnyArray* out,
                  const OperatorScanOptions& options) {
  Fold fold = whole_fold(values, op, options.initial);
  fold.is_scan = true;
  fold.exclusive = options.exclusive;
  return run_fold(queue, fold, out, std::nullopt, options.after);
}

}  // namespace
}  // namespace detail

Future<Value> reduce(const Queue& queue, const AnyInput& values, const Operator& op,
                     const ReduceOptions& options) {
  const detail::Fold fold = detail::whole_fold(values, op, options.initial);
  return detail::Futures::make(run_fold(queue, fold, nullptr, std::nullopt, options.after),
                               detail::read_value);
}

AnyArray scan(const Queue& queue, const AnyInput& values, const Operator& op,
              const OperatorScanOptions& options) {
  return detail::run_scan(queue, values, op, nullptr, options);
}

AnyArray scan_into(const Queue& queue, const AnyInput& values, const Operator& op, const AnyArray& out,
                   const OperatorScanOptions& options) {
  return detail::run_scan(queue, values, op, &out, options);
}

}  // namespace cltally
