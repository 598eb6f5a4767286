#include "arguments.hpp"
#include "cltally/bincount.hpp"
#include "cltally/col2im.hpp"
#include "cltally/plan.hpp"
#include "cltally/scatter.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

struct cltally_plan {
  Plan held;
};

namespace {

/// Fills the fields that every operation on bins has.
template <class Options, class Given>
Options result_options(const Given& given) {
  Options options;
  options.add = given.add != 0;
  options.type = optional_type(given.type);
  options.after = wait_list_of(given.after);
  if constexpr (requires { given.columns; }) options.columns = one_by_default(given.columns);
  return options;
}

/// And those of an operation on indices.
template <class Options, class Given>
Options index_options(const Given& given) {
  auto options = result_options<Options>(given);
  options.bins = optional_count(given.bins, given.has_bins);
  options.rows = optional_stored(given.rows, "rows");
  options.base = given.base;
  options.shape = vector_of(given.shape, given.dimensions, "shape");
  options.axis = given.axis;
  options.out_of_range = out_of_range_of(given.out_of_range);
  return options;
}

ScatterOp scatter_op_of(cltally_reduction op) {
  if (op == CLTALLY_SUM) refuse("op", "for sums use cltally_bincount");
  return one_of(op, "op",
                {ScatterOp::min, ScatterOp::max, ScatterOp::argmin, ScatterOp::argmax, ScatterOp::mean,
                 ScatterOp::count, ScatterOp::variance, ScatterOp::deviation, ScatterOp::median},
                CLTALLY_MIN);
}

}  // namespace

ScatterOptions detail::c_api::scatter_options_of(const cltally_scatter_options& given) {
  auto ours = index_options<ScatterOptions>(given);
  ours.empty = optional_value(given.empty, "empty");
  ours.ddof = given.ddof;
  return ours;
}

cltally_status cltally_bincount(const cltally_queue* queue, const cltally_array* index,
                                const cltally_array* weights, const cltally_bincount_options* options,
                                cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const auto ours = index_options<BincountOptions>(given);
    const auto run = [&](const auto&... terms) {
      const AnyInput bins = input_of(index, "index");
      return given.into != nullptr
                 ? bincount_into(queue_of(queue), bins, terms..., stored(given.into, "into"), ours)
                 : bincount(queue_of(queue), bins, terms..., ours);
    };
    return weights != nullptr ? run(input_of(weights, "weights")) : run();
  });
}

cltally_status cltally_scatter(const cltally_queue* queue, const cltally_array* index,
                               const cltally_array* values, cltally_reduction op,
                               const cltally_scatter_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const ScatterOptions ours = scatter_options_of(given);
    const AnyInput bins = input_of(index, "index");
    const AnyInput terms = input_of(values, "values");
    return given.into != nullptr ? scatter_into(queue_of(queue), bins, terms, scatter_op_of(op),
                                                stored(given.into, "into"), ours)
                                 : scatter(queue_of(queue), bins, terms, scatter_op_of(op), ours);
  });
}

cltally_status cltally_edges_create(const double* values, size_t count, cltally_edges** edges) {
  return give(edges, "edges", [&] { return Edges(vector_of(values, count, "values")); });
}

cltally_status cltally_edges_even(uint64_t bins, double low, double high, cltally_edges** edges) {
  return give(edges, "edges", [&] { return Edges::even(bins, low, high); });
}

cltally_status cltally_edges_spanning(const cltally_queue* queue, const cltally_array* values, uint64_t bins,
                                      const cltally_extreme_options* options, cltally_edges** edges) {
  return give(edges, "edges", [&] {
    return Edges::spanning(queue_of(queue), input_of(values, "values"), bins,
                           wait_list_of(options_of(options).after));
  });
}

cltally_status cltally_edges_values(const cltally_edges* edges, const double** values, size_t* count) {
  return answer(values, "values", [&] {
    const std::vector<double>& all = required(edges, "edges").held.values();
    required(count, "count") = all.size();
    return all.data();
  });
}

void cltally_edges_release(cltally_edges* edges) { delete edges; }

cltally_status cltally_histogram(const cltally_queue* queue, const cltally_histogram_axis* axes,
                                 size_t axis_count, const cltally_histogram_options* options,
                                 cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    auto ours = result_options<HistogramOptions>(given);
    ours.weights = optional_input(given.weights);
    std::vector<HistogramAxis> all;
    for (const cltally_histogram_axis& axis : list_of(axes, axis_count, "axes")) {
      all.push_back({input_of(axis.values, "values"), required(axis.edges, "edges").held});
    }
    return given.into != nullptr ? histogram_into(queue_of(queue), all, stored(given.into, "into"), ours)
                                 : histogram(queue_of(queue), all, ours);
  });
}

cltally_status cltally_plan_create(const cltally_queue* queue, const cltally_array* index,
                                   const cltally_plan_options* options, cltally_plan** plan) {
  return give(plan, "plan", [&] {
    const auto given = options_of(options);
    return Plan(queue_of(queue), input_of(index, "index"),
                {.bins = optional_count(given.bins, given.has_bins),
                 .coefficients = optional_input(given.coefficients),
                 .base = given.base,
                 .out_of_range = out_of_range_of(given.out_of_range),
                 .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_plan_from_csr(const cltally_queue* queue, const cltally_array* offsets,
                                     const cltally_array* ids, uint64_t size,
                                     const cltally_csr_options* options, cltally_plan** plan) {
  return give(plan, "plan", [&] {
    const auto given = options_of(options);
    return Plan::from_csr(queue_of(queue), input_of(offsets, "offsets"), input_of(ids, "ids"), size,
                          {.coefficients = optional_input(given.coefficients),
                           .base = given.base,
                           .after = wait_list_of(given.after)});
  });
}

cltally_status cltally_plan_shape(const cltally_plan* plan, uint64_t* size, uint64_t* bins) {
  return answer(size, "size", [&] {
    const Plan& held = required(plan, "plan").held;
    required(bins, "bins") = held.bins();
    return held.size();
  });
}

void cltally_plan_release(cltally_plan* plan) { delete plan; }

cltally_status cltally_plan_apply(const cltally_plan* plan, const cltally_array* weights,
                                  const cltally_apply_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const auto ours = result_options<ApplyOptions>(given);
    const Plan& held = required(plan, "plan").held;
    const AnyInput terms = input_of(weights, "weights");
    return given.into != nullptr ? held.apply_into(terms, stored(given.into, "into"), ours)
                                 : held(terms, ours);
  });
}

cltally_status cltally_col2im(const cltally_queue* queue, const cltally_array* values,
                              const cltally_window_axis* axes, size_t axis_count,
                              const cltally_col2im_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    auto ours = result_options<Col2imOptions>(given);
    ours.layout = one_of(given.layout, "layout", {WindowLayout::by_window, WindowLayout::by_offset});
    std::vector<WindowAxis> all;
    for (const cltally_window_axis& axis : list_of(axes, axis_count, "axes")) {
      all.push_back({.image = axis.image,
                     .window = axis.window,
                     .stride = one_by_default(axis.stride),
                     .padding = axis.padding,
                     .dilation = one_by_default(axis.dilation)});
    }
    const AnyInput terms = input_of(values, "values");
    return given.into != nullptr ? col2im_into(queue_of(queue), terms, all, stored(given.into, "into"), ours)
                                 : col2im(queue_of(queue), terms, all, ours);
  });
}
