#include "cltally/bincount.hpp"

#include "ops/bins/binning.hpp"

namespace cltally {

AnyArray detail::run_bincount(const Queue& queue, const Node& index, const Node& weights, const AnyArray* out,
                              BincountOptions options, const char* index_name) {
  require_indices(index->type, options.base, "index");
  const Binning binning = make_binning(
      {index, weights, "weights", options.columns, options.rows, index_name, options.shape, options.axis});
  const std::optional<Type> named = options.type;
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = result_type(weights ? weights->type : Type(Scalar::i64), options.type);
  const std::uint64_t bins = count_bins(queue, binning, options.bins, options.base, out, type, options.after);

  Call call(queue, options.after);
  const AnyArray result = begin_binning(call, binning, out, options.add, type, bins);
  const IndexRange range = {bins, static_cast<std::uint32_t>(options.base)};
  ScatterAdd job = job_of(binning, range, options.out_of_range, result, options.add);
  job.must_fit = must_fit(weights ? weights->type : Type(Scalar::u8), type, named);
  scatter_add(call, job);
  return call.finish(result);
}

using detail::node_of;

AnyArray bincount(const Queue& queue, const AnyInput& index, const BincountOptions& options) {
  return detail::run_bincount(queue, node_of(index), nullptr, nullptr, options);
}

AnyArray bincount(const Queue& queue, const AnyInput& index, const AnyInput& weights,
                  const BincountOptions& options) {
  return detail::run_bincount(queue, node_of(index), node_of(weights), nullptr, options);
}

AnyArray bincount_into(const Queue& queue, const AnyInput& index, const AnyArray& out,
                       const BincountOptions& options) {
  return detail::run_bincount(queue, node_of(index), nullptr, &out, options);
}

AnyArray bincount_into(const Queue& queue, const AnyInput& index, const AnyInput& weights,
                       const AnyArray& out, const BincountOptions& options) {
  return detail::run_bincount(queue, node_of(index), node_of(weights), &out, options);
}

}  // namespace cltally
