#include "cltally/exact_bins.hpp"

#include "core/support.hpp"
#include "ops/totals.hpp"
#include "ops/user_kernels.hpp"

namespace cltally {
namespace {

using namespace detail;

/// See cltally_bins in kernels/header/counters.cl.
constexpr std::uint64_t head_bytes = 32;

/// With one more than an exact sum has, there is room for 2^64 terms.
std::uint32_t limbs_for(Type terms) { return static_cast<std::uint32_t>(limb_count(terms)) + 1; }
std::uint64_t words_for(Type terms, std::uint64_t bins) { return bins * (1 + 2 * limbs_for(terms)); }

AnyArray new_store(const Queue& queue, std::uint64_t bins, Type terms) {
  if (terms != Scalar::f32 && terms != Scalar::f64)
    throw UsageError("terms: they must be float or double, not " + terms.name());
  if (bins >= UINT32_MAX) throw UsageError("bins: " + std::to_string(bins) + " are more than 2^32 - 2");
  return {queue, terms, divide_up(head_bytes + 4 * words_for(terms, bins), terms.size())};
}

Shape plain_shape(const Call& call) { return {.group = shape_for(call, call.tuning().reduce, 4).group}; }

AnyArray round_bins(const Queue& queue, const AnyArray& store, std::uint64_t bins,
                    const std::optional<AnyArray>& out, const RoundOptions& options) {
  std::optional<Type> wanted = options.type;
  if (out) settle_type(wanted, out->type());
  const Type type = result_type(store.type(), wanted);
  if (options.add && !out) throw UsageError("add: there is no output to add to");
  if (out && out->size() != bins) {
    throw UsageError("out: it has " + std::to_string(out->size()) + " elements for " + std::to_string(bins) +
                     " bins");
  }
  Call call(queue, options.after);
  call.reads(node_of(store), "the bins");
  if (out) call.writes(*out, "out", options.add ? Use::update : Use::overwrite);
  const AnyArray result = out ? *out : call.new_result(type, bins);

  Program program(plain_shape(call));
  program.output("term", {store}).output("result", {result}).file("bins/round_exact_bins.cl");
  const Chunks chunks = split(call, bins, program.shape(), call.tuning().reduce);
  order_with_user(queue);
  call.launch(program, "round_bins", chunks.count, chunks.length, options.add,
              options.out_of_range == OutOfRange::drop, static_cast<std::uint32_t>(FaultKind::bin),
              call.report(FaultKind::double_in_float_bins));
  order_with_user(queue);
  return call.finish(result);
}

}  // namespace

ExactBins::ExactBins(const Queue& queue, std::uint64_t bins, Type terms)
    : queue_(queue), size_(bins), store_(new_store(queue, bins, terms)) {
  clear();
}

Event ExactBins::clear(const WaitList& after) const {
  Call call(queue_, after);
  call.writes(store_, "the bins");
  Program program(plain_shape(call));
  program.output("term", {store_}).file("bins/clear_exact_bins.cl");
  const std::uint64_t words = words_for(type(), size_);
  const Chunks chunks = split(call, words, program.shape(), call.tuning().reduce);
  order_with_user(queue_);
  call.launch(program, "clear_bins", chunks.count, size_, limbs_for(type()), words, chunks.length);
  order_with_user(queue_);
  return call.finish(store_).event();
}

AnyArray ExactBins::round(const RoundOptions& options) const {
  return round_bins(queue_, store_, size_, std::nullopt, options);
}

AnyArray ExactBins::round_into(const AnyArray& out, const RoundOptions& options) const {
  return round_bins(queue_, store_, size_, out, options);
}

}  // namespace cltally
