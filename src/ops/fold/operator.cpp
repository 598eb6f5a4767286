#include "cltally/operator.hpp"

#include "ops/fold/fold.hpp"

namespace cltally {
namespace {

AnyArray run_scan(const Queue& queue, const AnyInput& values, const Operator& op, const AnyArray* out,
                  const OperatorScanOptions& options) {
  detail::Fold fold = {.terms = detail::node_of(values),
                       .op = op,
                       .is_scan = true,
                       .exclusive = options.exclusive,
                       .initial = options.initial};
  return run_fold(queue, std::move(fold), out, std::nullopt, options.after);
}

}  // namespace

Future<Value> reduce(const Queue& queue, const AnyInput& values, const Operator& op,
                     const ReduceOptions& options) {
  using namespace detail;
  Fold fold = {.terms = node_of(values), .op = op, .initial = options.initial};
  return Futures::make(run_fold(queue, std::move(fold), nullptr, std::nullopt, options.after), read_value);
}

AnyArray scan(const Queue& queue, const AnyInput& values, const Operator& op,
              const OperatorScanOptions& options) {
  return run_scan(queue, values, op, nullptr, options);
}

AnyArray scan_into(const Queue& queue, const AnyInput& values, const Operator& op, const AnyArray& out,
                   const OperatorScanOptions& options) {
  return run_scan(queue, values, op, &out, options);
}

}  // namespace cltally
