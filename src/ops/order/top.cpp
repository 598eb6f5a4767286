// The checks on the arguments of top_k and of sorts along an axis.
#include "cltally/ranking.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/order/ranking.hpp"

namespace cltally {
namespace detail {
namespace {

Rows rows_of(const AnyInput& input, const char* argument, std::vector<std::uint64_t> shape, int axis) {
  require_ordered(input.type(), argument);
  if (shape.empty()) shape = {input.size()};
  require_same_size("shape", element_count(shape, "shape"), argument, input.size());
  const auto rank = static_cast<int>(shape.size());
  if (axis < -rank || axis >= rank) {
    throw UsageError("axis: there is no axis " + std::to_string(axis) + " in an array of " +
                     std::to_string(rank) + " dimensions");
  }
  std::vector<bool> is_along(shape.size());
  is_along[static_cast<std::size_t>(axis < 0 ? axis + rank : axis)] = true;
  return rows_along(node_of(input), shape, is_along).rows;
}

AnyArray run_sort(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                  const AnyArray* out, bool gives_positions, const SortAlongOptions& options) {
  const Rows rows = rows_of(keys, "keys", shape, options.axis);
  const Node terms = node_of(keys);
  if (terms->leaves_out()) {
    throw UsageError(
        "keys: some can be absent, so sorted rows could differ in length; fill them in, or sort them as "
        "flat");
  }
  if (out != nullptr) {
    require_same_size("out", out->size(), "keys", keys.size());
    if (out->type() != keys.type())
      throw UsageError("out: it holds " + out->type().name() + ", but keys holds " + keys.type().name());
  }
  Call call(queue, options.after);
  call.reads(terms, "keys");
  if (out != nullptr) call.writes(*out, "out");
  const AnyArray result =
      out != nullptr ? *out : call.new_result(gives_positions ? Scalar::i64 : keys.type(), keys.size());
  check_ids(call);
  Ranked ranked = {rows.length, std::nullopt, std::nullopt};
  (gives_positions ? ranked.positions : ranked.values) = result;
  rank_rows(call, terms, rows, options.descending, ranked);
  return call.finish(result);
}

}  // namespace
}  // namespace detail

Top top_k(const Queue& queue, const AnyInput& values, std::uint64_t k, const TopOptions& options) {
  using namespace detail;
  const Rows rows = rows_of(values, "values", options.shape, options.axis);
  if (k > rows.length) {
    throw UsageError("k: " + std::to_string(k) + " is more than the " + std::to_string(rows.length) +
                     " elements " + (options.shape.size() > 1 ? "along the axis" : "that there are"));
  }
  Call call(queue, options.after);
  call.reads(node_of(values), "values");
  const Top top = {call.new_result(values.type(), rows.count * k),
                   call.new_result(Scalar::i64, rows.count * k)};
  check_ids(call);
  rank_rows(call, node_of(values), rows, !options.lowest, {k, top.values, top.positions});
  return {call.finish(top.values), call.finish(top.positions)};
}

AnyArray sort_along(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                    const SortAlongOptions& options) {
  return detail::run_sort(queue, keys, shape, nullptr, false, options);
}

AnyArray sort_along_into(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                         const AnyArray& out, const SortAlongOptions& options) {
  return detail::run_sort(queue, keys, shape, &out, false, options);
}

AnyArray argsort_along(const Queue& queue, const AnyInput& keys, const std::vector<std::uint64_t>& shape,
                       const SortAlongOptions& options) {
  return detail::run_sort(queue, keys, shape, nullptr, true, options);
}

}  // namespace cltally
