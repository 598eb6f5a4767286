#include "cltally/scan.hpp"

#include "ops/fold/fold.hpp"

namespace cltally {
namespace {

AnyArray run_scan(const Queue& queue, const AnyInput& values, const AnyArray* out,
                  const ScanOptions& options) {
  detail::Fold fold = {.terms = detail::node_of(values),
                       .precision = options.precision,
                       .is_scan = true,
                       .exclusive = options.exclusive,
                       .initial = options.initial};
  return run_fold(queue, std::move(fold), out, options.type, options.after);
}

}  // namespace

AnyArray scan(const Queue& queue, const AnyInput& values, const ScanOptions& options) {
  return run_scan(queue, values, nullptr, options);
}

AnyArray scan_into(const Queue& queue, const AnyInput& values, const AnyArray& out,
                   const ScanOptions& options) {
  return run_scan(queue, values, &out, options);
}

}  // namespace cltally
