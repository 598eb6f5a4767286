// Quantiles, rankings and groups.
#include "bindings.hpp"
#include "cltally/group_by.hpp"
#include "cltally/quantile.hpp"
#include "cltally/ranking.hpp"

namespace cltally::python {
namespace {

using Lengths = std::vector<std::uint64_t>;

void bind_quantiles(nb::module_& module) {
  module.def(
      "quantile",
      [](const Queue& queue, const AnyInput& values, const std::vector<double>& q,
         const std::optional<Segments>& segments, const MaybeArray& out, const MaybeType& type,
         const WaitList& after) {
        const QuantileOptions options = {segments, type, after};
        return out ? quantile_into(queue, values, q, *out, options) : quantile(queue, values, q, options);
      },
      WithoutGil());
  module.def(
      "scatter_quantile",
      [](const Queue& queue, const AnyInput& index, const AnyInput& values, const std::vector<double>& q,
         MaybeSize bins, std::uint64_t columns, int base, OutOfRange out_of_range, const MaybeType& type,
         const WaitList& after) {
        return scatter_quantile(queue, index, values, q,
                                {.bins = bins,
                                 .columns = columns,
                                 .base = base,
                                 .out_of_range = out_of_range,
                                 .type = type,
                                 .after = after});
      },
      WithoutGil());
}

void bind_rankings(nb::module_& module) {
  module.def(
      "top_k",
      [](const Queue& queue, const AnyInput& values, std::uint64_t k, const Lengths& shape, int axis,
         Flag lowest, const WaitList& after) {
        Top top = top_k(queue, values, k, {shape, axis, lowest, after});
        return std::tuple(std::move(top.values), std::move(top.positions));
      },
      WithoutGil());
  module.def(
      "sort_along",
      [](const Queue& queue, const AnyInput& keys, const Lengths& shape, int axis, const MaybeArray& out,
         Flag descending, const WaitList& after) {
        const SortAlongOptions options = {axis, descending, after};
        return out ? sort_along_into(queue, keys, shape, *out, options)
                   : sort_along(queue, keys, shape, options);
      },
      WithoutGil());
  module.def(
      "argsort_along",
      [](const Queue& queue, const AnyInput& keys, const Lengths& shape, int axis, Flag descending,
         const WaitList& after) {
        return argsort_along(queue, keys, shape, {axis, descending, after});
      },
      WithoutGil());
}

void bind_groups(nb::module_& module) {
  nb::enum_<GroupOp>(module, "GroupOp")
      .value("sum", GroupOp::sum)
      .value("min", GroupOp::min)
      .value("max", GroupOp::max)
      .value("count", GroupOp::count)
      .value("mean", GroupOp::mean)
      .value("var", GroupOp::variance)
      .value("std", GroupOp::deviation)
      .value("median", GroupOp::median);
  module.def(
      "group_by",
      [](const Queue& queue, const AnyInput& keys, const AnyInput& values, const std::vector<GroupOp>& ops,
         std::uint64_t columns, std::uint64_t ddof, const WaitList& after) {
        Groups groups = group_by(queue, keys, values, ops, {columns, ddof, after});
        return std::tuple(std::move(groups.keys), std::move(groups.results));
      },
      WithoutGil());
}

}  // namespace

void bind_order(nb::module_& module) {
  bind_quantiles(module);
  bind_rankings(module);
  bind_groups(module);
}

}  // namespace cltally::python
