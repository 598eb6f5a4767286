#include "cltally/scatter.hpp"

#include <limits>

#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "ops/bins/direct.hpp"
#include "ops/bins/grouping.hpp"
#include "ops/bins/moment_bins.hpp"
#include "ops/fold/moments.hpp"
#include "ops/order/quantile.hpp"

namespace cltally {
namespace detail {
namespace {

bool finds_position(ScatterOp op) { return op == ScatterOp::argmin || op == ScatterOp::argmax; }
bool seeks_lowest(ScatterOp op) { return op == ScatterOp::argmin || op == ScatterOp::min; }
bool is_spread(ScatterOp op) { return op == ScatterOp::variance || op == ScatterOp::deviation; }

Type scatter_type(Type values, ScatterOp op, const std::optional<Type>& wanted) {
  if (op == ScatterOp::mean || is_spread(op)) return moment_result_type(values, wanted, false);
  if (op == ScatterOp::count)
    return result_type(Type(Scalar::u8, values.lanes()), wanted.value_or(Type(Scalar::i64, values.lanes())));
  const Type type = finds_position(op) ? Type(Scalar::i64, values.lanes()) : values;
  if (wanted.value_or(type) != type) {
    throw UsageError("type: the result holds " + type.name() + ", not " + wanted.value_or(type).name());
  }
  return type;
}

/// The bits that an empty bin gets.
std::uint64_t empty_bits(Type type, ScatterOp op, const std::optional<Value>& given, bool is_nan) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!given && finds_position(op)) return UINT64_MAX;
  if (!given && !type.is_float()) {
    const std::uint64_t largest = greatest_integer(type);
    return seeks_lowest(op) ? largest : (type.is_signed() ? ~largest : 0);
  }
  const double identity = seeks_lowest(op) ? infinity : -infinity;
  const double usual = op == ScatterOp::mean || is_nan ? std::numeric_limits<double>::quiet_NaN() : identity;
  return bits_of(converted(given.value_or(usual), type, "empty"));
}

void scatter_mean(Call& call, ScatterAdd job, std::uint64_t empty) {
  job.mean = Mean{nullptr, empty};
  if (!suits_grouping(call, job) && !direct_sum_layout(call, flattened(job))) {
    const bool counts_each_column = job.terms->may_have_absent();
    const std::uint64_t columns = counts_each_column ? job.columns : 1;
    const AnyArray counts = call.scratch_array(Scalar::u64, job.range.count * columns);
    scatter_add(call, {.index = job.index,
                       .range = job.range,
                       .reports = job.reports,
                       .terms = counts_each_column ? presence_node(job.terms) : nullptr,
                       .columns = columns,
                       .result = counts,
                       .given = job.given});
    job.reports = false;
    job.mean->counts = repeat_node(node_of(counts), job.columns / columns);
  }
  scatter_add(call, job);
}

void scatter_count(Call& call, ScatterAdd job) {
  const bool counts_indices = job.columns == 1 && !job.terms->may_have_absent();
  job.terms = counts_indices ? nullptr : presence_node(job.terms);
  scatter_add(call, job);
}

Binning checked_binning(const AnyInput& index, const AnyInput& values, ScatterOp op,
                        const ScatterOptions& options) {
  require_indices(index.type(), options.base, "index");
  if (options.add && op != ScatterOp::min && op != ScatterOp::max)
    throw UsageError("add: only min and max can take in an output");
  if (options.empty && op == ScatterOp::count) throw UsageError("empty: the count of an empty bin is 0");
  return make_binning({node_of(index), node_of(values), "values", options.columns, options.rows, "index",
                       options.shape, options.axis});
}

ScatterAdd scatter_job(const Binning& binning, std::uint64_t bins, const AnyArray& result,
                       const ScatterOptions& options) {
  return job_of(binning, {bins, static_cast<std::uint32_t>(options.base)}, options.out_of_range, result,
                options.add);
}

/// scatter_moments gives it its terms.
Fold spread_fold(ScatterOp op, Delivery delivery, const ScatterOptions& options) {
  return {.terms = nullptr,
          .op = op == ScatterOp::variance ? Reduction::variance : Reduction::deviation,
          .delivery = delivery,
          .ddof = options.ddof,
          .empty = options.empty};
}

AnyArray run_scatter(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                     const AnyArray* out, ScatterOptions options) {
  if (op == ScatterOp::median) return run_scatter_quantile(queue, index, values, {0.5}, out, options);
  const Binning binning = checked_binning(index, values, op, options);
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = scatter_type(values.type(), op, options.type);
  const bool is_nan = node_of(values)->leaves_out() && !options.add;
  const std::uint64_t empty = empty_bits(type.lanes() == 1 ? type : type.scalar(), op, options.empty, is_nan);
  const std::uint64_t bins = count_bins(queue, binning, options.bins, options.base, out, type, options.after);

  Call call(queue, options.after);
  const AnyArray result = begin_binning(call, binning, out, options.add, type, bins);
  const ScatterAdd job = scatter_job(binning, bins, result, options);
  if (op == ScatterOp::mean) {
    scatter_mean(call, job, empty);
  } else if (op == ScatterOp::count) {
    scatter_count(call, job);
  } else if (is_spread(op)) {
    scatter_moments(call, job, spread_fold(op, Delivery::results, options), {job.result});
  } else {
    const IndexAxis axis = binning.axis.value_or(IndexAxis{1, UINT64_MAX, 1});
    const Extremes sought = {seeks_lowest(op),          finds_position(op), empty,
                             options.empty.has_value(), axis.inner,         axis.along,
                             options.include_self};
    scatter_extremes(call, job, sought);
  }
  return call.finish(result);
}

}  // namespace
}  // namespace detail

AnyArray scatter(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                 const ScatterOptions& options) {
  return detail::run_scatter(queue, index, values, op, nullptr, options);
}

Moments scatter_moments(const Queue& queue, const AnyInput& index, const AnyInput& values,
                        const ScatterOptions& options) {
  using namespace detail;
  require_scalars(values.type(), "values");
  const Binning binning = checked_binning(index, values, ScatterOp::variance, options);
  const Type type = moment_result_type(values.type(), options.type, false);
  if (options.empty) converted(*options.empty, type, "empty");
  const std::uint64_t bins =
      count_bins(queue, binning, options.bins, options.base, nullptr, Scalar::i64, options.after);

  Call call(queue, options.after);
  const AnyArray variances = begin_binning(call, binning, nullptr, false, type, bins);
  const FoldOutputs outputs = new_moments(call, variances);
  scatter_moments(call, scatter_job(binning, bins, variances, options),
                  spread_fold(ScatterOp::variance, Delivery::moments, options), outputs);
  return finish_moments(call, outputs);
}

AnyArray scatter_into(const Queue& queue, const AnyInput& index, const AnyInput& values, ScatterOp op,
                      const AnyArray& out, const ScatterOptions& options) {
  return detail::run_scatter(queue, index, values, op, &out, options);
}

}  // namespace cltally
