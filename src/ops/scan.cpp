#include "ops/scan.hpp"

#include "core/types.hpp"
#include "ops/lane_scan.hpp"
#include "ops/totals.hpp"

namespace cltally {
namespace detail {

void require_scan_size(std::uint64_t out, std::uint64_t values) {
  require_same_size("out", out, "values", values);
}

AnyArray run_scan(const Queue& queue, const AnyInput& values, const AnyArray* out, ScanOptions options,
                  const AnyArray* carry) {
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = result_type(values.type(), options.type);
  const Value initial = converted(options.initial.value_or(0), type, "initial");
  if (out != nullptr) require_scan_size(out->size(), values.size());

  const Node terms = node_of(values);
  Call call(queue, options.after);
  call.reads(terms, "values");
  if (carry != nullptr) call.reads(node_of(*carry), "carry");
  // A vector is written lane by lane, and an expression might read a lane that is already done.
  const bool may_be_in_place = type.lanes() == 1 || terms->array;
  if (out != nullptr) call.writes(*out, "out", may_be_in_place ? Use::in_place : Use::overwrite);
  const AnyArray result = out != nullptr ? *out : call.new_result(type, values.size());
  check_ids(call);

  const auto scan_lane =
      needs_limbs(call, values.type(), type, options.precision) ? scan_exactly : scan_natively;
  const std::size_t lane_size = type.size() / type.lanes();
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(initial.data()) + lane * lane_size, lane_size);
    scan_lane(call, {lane_node(terms, lane),
                     {result, lane},
                     bits,
                     options.exclusive,
                     carry != nullptr ? Access::memory(*carry) : nullptr});
  }
  return call.finish(result);
}

}  // namespace detail

AnyArray scan(const Queue& queue, const AnyInput& values, const ScanOptions& options) {
  return detail::run_scan(queue, values, nullptr, options);
}

AnyArray scan_into(const Queue& queue, const AnyInput& values, const AnyArray& out,
                   const ScanOptions& options) {
  return detail::run_scan(queue, values, &out, options);
}

}  // namespace cltally
