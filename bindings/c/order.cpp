#include <algorithm>

#include "arguments.hpp"
#include "cltally/group_by.hpp"
#include "cltally/quantile.hpp"
#include "cltally/ranking.hpp"

using namespace cltally;
using namespace cltally::detail::c_api;

namespace {

SortAlongOptions sort_options(const cltally_sort_along_options& given, int axis) {
  return {axis, given.descending != 0, wait_list_of(given.after)};
}

GroupOp group_op_of(cltally_reduction op) {
  if (op == CLTALLY_ARGMIN || op == CLTALLY_ARGMAX) refuse("ops", "groups have no argmin or argmax");
  if (op < CLTALLY_ARGMIN) return one_of(op, "ops", {GroupOp::sum, GroupOp::min, GroupOp::max});
  return one_of(op, "ops",
                {GroupOp::mean, GroupOp::count, GroupOp::variance, GroupOp::deviation, GroupOp::median},
                CLTALLY_MEAN);
}

}  // namespace

cltally_status cltally_median(const cltally_queue* queue, const cltally_array* values,
                              const cltally_quantile_options* options, cltally_array** result) {
  const double half = 0.5;
  return cltally_quantile(queue, values, &half, 1, options, result);
}

cltally_status cltally_quantile(const cltally_queue* queue, const cltally_array* values, const double* q,
                                size_t q_count, const cltally_quantile_options* options,
                                cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    QuantileOptions ours = {.type = optional_type(given.type), .after = wait_list_of(given.after)};
    if (given.segments != nullptr) ours.segments = segments_of(given.segments);
    const AnyInput terms = input_of(values, "values");
    const std::vector<double> fractions = vector_of(q, q_count, "q");
    return given.into != nullptr
               ? quantile_into(queue_of(queue), terms, fractions, stored(given.into, "into"), ours)
               : quantile(queue_of(queue), terms, fractions, ours);
  });
}

cltally_status cltally_scatter_quantile(const cltally_queue* queue, const cltally_array* index,
                                        const cltally_array* values, const double* q, size_t q_count,
                                        const cltally_scatter_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    if (given.into != nullptr) refuse("into", "quantiles by bin go to a new array");
    return scatter_quantile(queue_of(queue), input_of(index, "index"), input_of(values, "values"),
                            vector_of(q, q_count, "q"), scatter_options_of(given));
  });
}

cltally_status cltally_top_k(const cltally_queue* queue, const cltally_array* values, uint64_t k,
                             const cltally_top_options* options, cltally_array** top,
                             cltally_array** positions) {
  return give_both(top, "top", positions, "positions", [&] {
    const auto given = options_of(options);
    return top_k(queue_of(queue), input_of(values, "values"), k,
                 {vector_of(given.shape, given.rank, "shape"), given.axis, given.lowest != 0,
                  wait_list_of(given.after)});
  });
}

cltally_status cltally_sort_along(const cltally_queue* queue, const cltally_array* keys,
                                  const uint64_t* shape, size_t rank, int axis,
                                  const cltally_sort_along_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    const AnyInput input = input_of(keys, "keys");
    const std::vector<std::uint64_t> lengths = vector_of(shape, rank, "shape");
    const SortAlongOptions ours = sort_options(given, axis);
    return given.into != nullptr
               ? sort_along_into(queue_of(queue), input, lengths, stored(given.into, "into"), ours)
               : sort_along(queue_of(queue), input, lengths, ours);
  });
}

cltally_status cltally_argsort_along(const cltally_queue* queue, const cltally_array* keys,
                                     const uint64_t* shape, size_t rank, int axis,
                                     const cltally_sort_along_options* options, cltally_array** result) {
  return give(result, "result", [&] {
    const auto given = options_of(options);
    if (given.into != nullptr) refuse("into", "positions go to a new array");
    return argsort_along(queue_of(queue), input_of(keys, "keys"), vector_of(shape, rank, "shape"),
                         sort_options(given, axis));
  });
}

cltally_status cltally_group_by(const cltally_queue* queue, const cltally_array* keys,
                                const cltally_array* values, const cltally_reduction* ops, size_t op_count,
                                const cltally_group_options* options, cltally_array** distinct_keys,
                                cltally_array** results) {
  if (results != nullptr) std::fill_n(results, op_count, nullptr);
  if (distinct_keys != nullptr) *distinct_keys = nullptr;
  return guarded([&] {
    required(distinct_keys, "distinct_keys");
    if (op_count != 0) required(results, "results");
    const auto given = options_of(options);
    std::vector<GroupOp> ours;
    for (const cltally_reduction op : list_of(ops, op_count, "ops")) ours.push_back(group_op_of(op));
    const Groups groups = group_by(queue_of(queue), input_of(keys, "keys"), input_of(values, "values"), ours,
                                   {one_by_default(given.columns), given.ddof, wait_list_of(given.after)});
    std::vector<std::unique_ptr<cltally_array>> held(op_count);
    for (std::size_t k = 0; k < op_count; ++k)
      held[k] = std::make_unique<cltally_array>(cltally_array{groups.results[k]});
    *distinct_keys = new cltally_array{groups.keys};
    for (std::size_t k = 0; k < op_count; ++k) results[k] = held[k].release();
  });
}
