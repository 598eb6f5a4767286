#include "cltally/summary.hpp"

#include "core/layout.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/fold/fold.hpp"

namespace cltally {
namespace detail {
namespace {

/// See kernels/accumulators/summary.cl.
struct Record {
  std::uint64_t sum;
  std::uint64_t count;
  std::uint64_t least;
  std::uint64_t greatest;
};

}  // namespace
}  // namespace detail

Future<Summary<Value>> summarize(const Queue& queue, const AnyInput& values, const SummaryOptions& options) {
  using namespace detail;
  require_ordered(values.type(), "values");
  Fold fold = {.terms = in_memory_order(node_of(values)), .delivery = Delivery::summary};
  const Type type = fold.settle_result(options.type);
  Call call(queue, options.after);
  declare_inputs(call, fold);

  const AnyArray record = call.new_result(Scalar::u64, sizeof(Record) / sizeof(std::uint64_t));
  const auto sum = Access::make<AnyArray>(queue, Access::memory(record), type, std::uint64_t{1});
  launch_fold(call, fold, {sum, record});
  return Futures::make(call.finish(record), [type, element = values.type()](const AnyArray& array) {
    Record found{};
    array.read(&found);
    const auto end = [&](const std::uint64_t& bits) {
      return found.count != 0 ? std::optional(Value(element, &bits)) : std::nullopt;
    };
    return Summary<Value>{found.count, Value(type, &found.sum), end(found.least), end(found.greatest)};
  });
}

}  // namespace cltally
