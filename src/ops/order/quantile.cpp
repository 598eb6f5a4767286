#include "ops/order/quantile.hpp"

#include <limits>
#include <sstream>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/fold/fold.hpp"
#include "ops/order/selection.hpp"

namespace cltally {
namespace detail {
namespace {

void require_fractions(const std::vector<double>& q) {
  for (const double each : q) {
    if (each >= 0 && each <= 1) continue;
    std::ostringstream message;
    message.precision(std::numeric_limits<double>::digits10 + (each > 1 && each < 1.001 ? 2 : 0));
    message << "q: " << each << " is not from 0 to 1"
            << (each >= 2 && each <= 100 ? "; divide a percentile by 100" : "");
    throw UsageError(message.str());
  }
}

Type quantile_type(Type values, std::optional<Type> wanted, const AnyArray* out) {
  require_ordered(values, "values");
  if (out != nullptr) settle_type(wanted, out->type());
  const Type type = wanted.value_or(values.is_float() ? values : Type(Scalar::f64));
  if (type.lanes() == 1 && (type.is_float() || type == values)) return type;
  throw UsageError("type: a quantile is a float, or has the type of the values, " + values.name() + "; not " +
                   type.name());
}

std::uint64_t empty_bits(Type type, const std::optional<Value>& given) {
  if (!given && !type.is_float()) return type.is_signed() ? ~greatest_integer(type) : 0;
  return bits_of(converted(given.value_or(std::numeric_limits<double>::quiet_NaN()), type, "empty"));
}

/// A fold reports the first bad offset, and one of ones reads nothing else.
void check_offsets(Call& call, const Fold& divided) {
  const Fold lengths = {.terms = ones_node(divided.terms->size),
                        .cuts = Cuts::offsets,
                        .cut = divided.cut,
                        .slots = divided.slots};
  launch_fold(call, lengths, {call.scratch_array(Scalar::u32, divided.slots)});
}

AnyArray run_quantile(const Queue& queue, const AnyInput& values, const std::vector<double>& q,
                      const AnyArray* out, const QuantileOptions& options) {
  require_fractions(q);
  const Type type = quantile_type(values.type(), options.type, out);
  Fold divided = {.terms = node_of(values)};
  divided.divide(options.segments ? *options.segments : Segments::along({values.size()}, {0}));
  const std::uint64_t size = element_count({q.size(), divided.slots}, "q");
  if (out != nullptr) require_same_size("out", out->size(), "the result", size);
  const RowsOf input = divided.cut ? RowsOf{divided.terms, {divided.slots, 0}}
                                   : rows_along(divided.terms, divided.shape, divided.is_folded);

  Call call(queue, options.after);
  declare_inputs(call, divided);
  if (out != nullptr) call.writes(*out, "out");
  const AnyArray result = out != nullptr ? *out : call.new_result(type, size);
  divided.cut ? check_offsets(call, divided) : check_ids(call);
  find_quantiles(call, input.terms, input.rows, divided.cut, {q, result, empty_bits(type, std::nullopt)});
  return call.finish(result);
}

}  // namespace

AnyArray run_scatter_quantile(const Queue& queue, const AnyInput& index, const AnyInput& values,
                              const std::vector<double>& q, const AnyArray* out,
                              const ScatterOptions& options) {
  require_fractions(q);
  require_indices(index.type(), options.base, "index");
  if (options.add) throw UsageError("add: only min and max can take in an output");
  const Type type = quantile_type(values.type(), options.type, out);
  const Binning binning = make_binning({node_of(index), node_of(values), "values", options.columns,
                                        options.rows, "index", options.shape, options.axis});
  const std::uint64_t empty = empty_bits(type, options.empty);
  const std::uint64_t bins = count_bins(queue, binning, options.bins, options.base, out, type, options.after);
  const std::uint64_t all_bins = element_count({q.size(), bins}, "q");

  Call call(queue, options.after);
  const AnyArray result = begin_binning(call, binning, out, false, type, all_bins);
  const IndexRange range = {bins, static_cast<std::uint32_t>(options.base)};
  if (options.out_of_range == OutOfRange::error) check_indices(call, binning.index, range, FaultKind::index);
  const AnyArray first = result.slice(0, q.empty() ? 0 : result.size() / q.size());
  const ScatterAdd job = flattened(job_of(binning, range, options.out_of_range, first, false));
  find_quantiles_by_bin(call, job.terms, job.index, job.range, {q, result, empty});
  return call.finish(result);
}

}  // namespace detail

AnyArray median(const Queue& queue, const AnyInput& values, const QuantileOptions& options) {
  return quantile(queue, values, {0.5}, options);
}

AnyArray quantile(const Queue& queue, const AnyInput& values, const std::vector<double>& q,
                  const QuantileOptions& options) {
  return detail::run_quantile(queue, values, q, nullptr, options);
}

AnyArray quantile_into(const Queue& queue, const AnyInput& values, const std::vector<double>& q,
                       const AnyArray& out, const QuantileOptions& options) {
  return detail::run_quantile(queue, values, q, &out, options);
}

AnyArray scatter_quantile(const Queue& queue, const AnyInput& index, const AnyInput& values,
                          const std::vector<double>& q, const ScatterOptions& options) {
  return detail::run_scatter_quantile(queue, index, values, q, nullptr, options);
}

}  // namespace cltally
