// What all plans share.
#include "core/types.hpp"
#include "ops/bins/plan_state.hpp"

namespace cltally {
namespace detail {
namespace {

/// An absent coefficient drops its entry: as a 0 it would turn an infinite weight into NaN.
Node unless_absent(const Node& numbers, const Node& coefficients) {
  if (!coefficients->may_have_absent()) return numbers;
  return make_node({.file = "bins/operands/unless_absent.cl",
                    .type = numbers->type,
                    .size = numbers->size,
                    .parts = {{"source", numbers}, {"other", coefficients}}});
}

/// As in NumPy, it is float only if that holds every weight.
Type product_type(Type weights, Type coefficients) {
  const std::size_t size = Type(weights.scalar()).size();
  const bool fits_float = size <= 2 || weights.scalar() == Scalar::f32;
  return {fits_float ? coefficients.scalar() : Scalar::f64, weights.lanes()};
}

}  // namespace

AnyArray copy_of(Call& call, const Node& input, Type type, std::uint64_t absent) {
  AnyArray copy = call.new_result(type, input->size);
  const KernelTuning& tuning = call.tuning().bins.finish_bins;
  Program program({.group = static_cast<unsigned>(tuning.group)});
  program.input("term", input).output("result", {copy}).file("bins/copy.cl");
  const Chunks chunks = split(call, input->size, program.shape(), tuning);
  call.launch(program, "copy", chunks.count, input->size, chunks.length, absent);
  return copy;
}

void PlanState::copy_entries(const Node& numbers, const char* name, IndexRange range, FaultKind kind,
                             const std::optional<AnyInput>& coefficients, const WaitList& after) {
  const Node factors = coefficients ? node_of(*coefficients) : nullptr;
  if (factors && factors->type != Scalar::f32 && factors->type != Scalar::f64) {
    throw UsageError("coefficients: it must hold float or double, not " + factors->type.name());
  }
  if (factors) require_same_size("coefficients", factors->size, name, numbers->size);

  std::vector<AnyArray> copies;
  {
    Call call(queue_, after);
    call.reads(numbers, name);
    if (factors) call.reads(factors, "coefficients");
    check_ids(call);
    if (kind != FaultKind::none) check_indices(call, numbers, range, kind);
    Node from_zero = spread_node(numbers, range, 1);
    if (factors) from_zero = unless_absent(from_zero, factors);
    copies.push_back(
        copy_of(call, from_zero, range.count < UINT16_MAX ? Scalar::u16 : from_zero->type, UINT64_MAX));
    if (factors) copies.push_back(copy_of(call, factors, factors->type, 0));
    copies[0] = call.finish(copies[0]);
  }
  copies[0].wait();
  // With the wait over, later calls need not carry the record of a fault that did not happen.
  entries_ = node_of(Access::stamped(copies[0], {}, nullptr));
  if (factors) coefficients_ = node_of(copies[1]);
}

AnyArray PlanState::apply(const AnyInput& weights, const AnyArray* out, ApplyOptions options) {
  Binning binning = make_binning({.index = positions_node(Scalar::u64, size_),
                                  .values = node_of(weights),
                                  .values_name = "weights",
                                  .columns = options.columns,
                                  .rows = std::nullopt,
                                  .index_name = "the plan"});
  binning.index = entries_;
  binning.values = entry_weights(binning.values, binning.columns);
  const Type terms = coefficients_ ? product_type(weights.type(), coefficients_->type) : weights.type();
  if (coefficients_) {
    if (terms.scalar() == Scalar::f64 && !Access::state(queue_)->context->facts().fp64) {
      throw DeviceError("weights: products of " + weights.type().name() + " and " +
                        coefficients_->type.name() + " need doubles, which " + queue_.device().name +
                        " lacks; make both floats");
    }
    binning.values = scaled_node(binning.values, binning.columns, coefficients_, terms.scalar());
  }
  const std::optional<Type> named = options.type;
  if (out != nullptr) settle_type(options.type, out->type());
  const Type type = result_type(terms, options.type);
  const Queue& queue = options.queue ? *options.queue : queue_;
  count_bins(queue, binning, bins_, 0, out, type, {});

  const std::scoped_lock lock(mutex_);
  Call call(queue, options.after);
  const AnyArray result = begin_binning(call, binning, out, options.add, type, bins_);
  ScatterAdd job = job_of(binning, {bins_, 0}, OutOfRange::drop, result, options.add);
  job.must_fit = must_fit(terms, type, named);
  return run(call, job, result);
}

}  // namespace detail

std::uint64_t Plan::size() const noexcept { return state_->size(); }
std::uint64_t Plan::bins() const noexcept { return state_->bins(); }

AnyArray Plan::operator()(const AnyInput& weights, const ApplyOptions& options) const {
  return state_->apply(weights, nullptr, options);
}

AnyArray Plan::apply_into(const AnyInput& weights, const AnyArray& out, const ApplyOptions& options) const {
  return state_->apply(weights, &out, options);
}

}  // namespace cltally
