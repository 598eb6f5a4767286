#include "ops/fold/moments.hpp"

#include "core/layout.hpp"
#include "core/types.hpp"

namespace cltally {
namespace detail {
namespace {

Future<Value> whole_moment(const Queue& queue, const AnyInput& values, Reduction op,
                           const MomentOptions& options) {
  Fold fold = {.terms = in_memory_order(node_of(values)), .op = op, .ddof = options.ddof};
  return Futures::make(run_fold(queue, std::move(fold), nullptr, options.type, options.after), read_value);
}

}  // namespace

FoldOutputs new_moments(Call& call, const AnyArray& variances) {
  const Type type = variances.type();
  const std::uint64_t size = variances.size();
  return {.result = variances,
          .others = {{"counts", call.new_result(Scalar::i64, size)},
                     {"means", call.new_result(type, size)},
                     {"deviations", call.new_result(type, size)}}};
}

Moments finish_moments(Call& call, const FoldOutputs& outputs) {
  const auto other = [&](std::size_t k) { return call.finish(outputs.others.at(k).second); };
  return {Array<std::int64_t>(other(0)), other(1), call.finish(outputs.result), other(2)};
}

}  // namespace detail

using namespace detail;

Future<std::uint64_t> count(const Queue& queue, const AnyInput& values, const CountOptions& options) {
  return Futures::map(whole_moment(queue, values, Reduction::count, {.after = options.after}),
                      [](const Value& found) { return bits_of(found); });
}

Future<Value> mean(const Queue& queue, const AnyInput& values, const MomentOptions& options) {
  return whole_moment(queue, values, Reduction::mean, options);
}

Future<Value> variance(const Queue& queue, const AnyInput& values, const MomentOptions& options) {
  return whole_moment(queue, values, Reduction::variance, options);
}

Future<Value> deviation(const Queue& queue, const AnyInput& values, const MomentOptions& options) {
  return whole_moment(queue, values, Reduction::deviation, options);
}

Moments moments(const Queue& queue, const AnyInput& values, const MomentOptions& options) {
  return moments(queue, Access::make<AnyInput>(in_memory_order(node_of(values))),
                 Segments::rows(1, values.size()), options);
}

Moments moments(const Queue& queue, const AnyInput& values, const Segments& segments,
                const MomentOptions& options) {
  require_scalars(values.type(), "values");
  Fold fold = {.terms = node_of(values),
               .op = Reduction::variance,
               .delivery = Delivery::moments,
               .ddof = options.ddof};
  fold.divide(segments);
  const Type type = fold.settle_result(options.type);
  Call call(queue, options.after);
  declare_inputs(call, fold);
  const FoldOutputs outputs = new_moments(call, call.new_result(type, fold.slots));
  launch_fold(call, fold, outputs);
  return finish_moments(call, outputs);
}

}  // namespace cltally
