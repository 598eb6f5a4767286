#include "cltally/sum.hpp"

#include "core/layout.hpp"
#include "ops/fold/fold.hpp"

namespace cltally {

Future<Value> sum(const Queue& queue, const AnyInput& values, const SumOptions& options) {
  using namespace detail;
  Fold fold = {.terms = in_memory_order(node_of(values)), .precision = options.precision};
  return Futures::make(run_fold(queue, std::move(fold), nullptr, options.type, options.after), read_value);
}

}  // namespace cltally
