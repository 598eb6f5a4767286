#include "cltally/plan.hpp"

#include <map>
#include <tuple>

#include "cltally/sum.hpp"
#include "core/types.hpp"
#include "ops/binning.hpp"
#include "ops/buckets.hpp"

namespace cltally {
namespace detail {
namespace {

AnyArray copy_of(Call& call, const Node& input, Type type, std::uint64_t absent) {
  AnyArray copy = call.new_result(type, input->size);
  const KernelTuning& tuning = call.tuning().finish_bins;
  Program program({.group = static_cast<unsigned>(tuning.group)});
  program.input("term", input).output("result", {copy}).file("blocks/copy.cl");
  const Chunks chunks = split(call, input->size, program.shape(), tuning);
  call.launch(program, "copy", chunks.count, input->size, chunks.length, absent);
  return copy;
}

/// An absent coefficient drops its index: as a 0 it would turn an infinite weight into NaN.
Node unless_absent(const Node& numbers, const Node& coefficients) {
  if (!coefficients->may_have_absent()) return numbers;
  return std::make_shared<const InputNode>(
      InputNode{.file = "operands/unless_absent.cl",
                .type = numbers->type,
                .size = numbers->size,
                .parts = {{"source", numbers}, {"other", coefficients}}});
}

void require_coefficients(const AnyInput& coefficients, std::uint64_t size) {
  if (coefficients.type() != Scalar::f32 && coefficients.type() != Scalar::f64) {
    throw UsageError("coefficients: it must hold float or double, not " + coefficients.type().name());
  }
  require_same_size("coefficients", coefficients.size(), "index", size);
}

/// Whether most indices lie near the next one, as those of an image's pixels do.
bool is_clustered(const Queue& queue, const AnyArray& index) {
  if (index.empty()) return false;
  const InputNode near = {.file = "operands/near_next.cl",
                          .type = Scalar::u8,
                          .size = index.size() - 1,
                          .arguments = {{"index", index}}};
  const auto count =
      sum(queue, Access::make<AnyInput>(std::make_shared<const InputNode>(near))).get().as<std::uint64_t>();
  return count >= index.size() / 4 * 3;
}

bool is_spoilt(const Partition& partition) { return Access::state(partition.tasks.event())->has_failed(); }

}  // namespace

/// A plan saves the check of the indices, narrows them, and keeps their partition. If they are clustered,
/// weights are then read where they lie.
class PlanState {
 public:
  PlanState(const Queue& queue, const AnyInput& index, const PlanOptions& options)
      : queue_(queue), index_(queue, Scalar::u16, 0) {
    require_indices(index.type(), options.base, "index");
    if (options.coefficients) require_coefficients(*options.coefficients, index.size());
    const Node given = node_of(index);
    bins_ = count_bins(queue, {given, nullptr, 1, 1}, options.bins, options.base, nullptr, Scalar::u8,
                       options.after);
    copy_inputs(given, options);
    index_.wait();
    // With the wait over, later calls need not carry the record of a fault that did not happen.
    index_ = Access::stamped(index_, {}, nullptr);
    if (coefficients_) coefficients_ = Access::stamped(*coefficients_, {}, nullptr);
    clustered_ = queue.path() != Path::cpu && is_clustered(queue, index_);
  }

  [[nodiscard]] std::uint64_t size() const { return index_.size(); }
  [[nodiscard]] std::uint64_t bins() const { return bins_; }

  AnyArray apply(const AnyInput& weights, const AnyArray* out, ApplyOptions options) {
    Binning binning =
        make_binning({node_of(index_), node_of(weights), "weights", options.columns, std::nullopt});
    if (coefficients_) binning.values = scaled(binning, *coefficients_);
    const std::optional<Type> named = options.type;
    if (out != nullptr) settle_type(options.type, out->type());
    const Type type = result_type(weights.type(), options.type);
    count_bins(queue_, binning, bins_, 0, out, type, {});

    const std::scoped_lock lock(mutex_);
    Call call(queue_, options.after);
    const AnyArray result = begin_binning(call, binning, out, options.add, type, bins_);
    Tally tally = tally_of(binning, {bins_, 0}, OutOfRange::drop, result, options.add);
    tally.must_fit = must_fit(weights.type(), type, named);
    if ((clustered_ || has_long_rows(tally)) && suits_buckets(call, tally))
      return apply_in_buckets(call, tally, Payload::positions, tally.columns, result);
    const Tally flat = flattened(call, tally);
    if (suits_buckets(call, flat)) return apply_in_buckets(call, flat, Payload::ranks, tally.columns, result);
    tally_directly(call, flat);
    return call.finish(result);
  }

 private:
  /// What a partition holds, the rows in its buckets, and the columns in a row.
  using Width = std::tuple<Payload, std::uint64_t, std::uint64_t>;

  void copy_inputs(const Node& index, const PlanOptions& options) {
    Call call(queue_, options.after);
    call.reads(index, "index");
    if (options.coefficients) call.reads(node_of(*options.coefficients), "coefficients");
    check_ids(call);
    const IndexRange range = {bins_, static_cast<std::uint32_t>(options.base)};
    if (options.out_of_range == OutOfRange::error) check_indices(call, index, range, FaultKind::index);
    Node numbers = spread_node(index, range, 1);
    if (options.coefficients) numbers = unless_absent(numbers, node_of(*options.coefficients));
    const AnyArray copy =
        copy_of(call, numbers, bins_ < UINT16_MAX ? Scalar::u16 : numbers->type, UINT64_MAX);
    if (options.coefficients)
      coefficients_ = copy_of(call, node_of(*options.coefficients), options.coefficients->type(), 0);
    index_ = call.finish(copy);
  }

  [[nodiscard]] Node scaled(const Binning& binning, const AnyArray& coefficients) const {
    const Type type = binning.values->type;
    if (type != coefficients.type()) {
      throw UsageError("weights: it holds " + type.name() + ", but the coefficients are " +
                       coefficients.type().name());
    }
    if (type == Scalar::f64 && !Access::state(queue_)->context->facts().fp64) {
      throw DeviceError("coefficients: " + queue_.device().name + " cannot multiply doubles");
    }
    return std::make_shared<const InputNode>(InputNode{.file = "operands/scaled.cl",
                                                       .type = type,
                                                       .size = binning.values->size,
                                                       .parts = {{"source", binning.values}},
                                                       .arguments = {{"coefficients", coefficients}},
                                                       .constants = {{"columns", binning.columns}}});
  }

  AnyArray apply_in_buckets(Call& call, const Tally& tally, Payload holds, std::uint64_t columns,
                            const AnyArray& result) {
    const Width width(holds, bucket_rows(call, tally), columns);
    std::erase_if(partitions_, [](const auto& entry) { return is_spoilt(entry.second); });
    const auto kept = partitions_.find(width);
    Partition partition =
        kept != partitions_.end() ? kept->second : partition_by_bucket(call, tally, holds, Lifetime::kept);
    for (const AnyArray& array :
         {partition.table, partition.tasks, partition.bins, partition.payload.value()})
      call.reads(node_of(array), "plan");
    add_buckets(call, tally,
                holds == Payload::ranks ? with_moved_terms(call, partition, tally.terms) : partition);
    AnyArray done = call.finish(result);
    partition.tasks = Access::stamped(partition.tasks, done.event(), nullptr);
    partitions_.try_emplace(width, std::move(partition));
    return done;
  }

  Queue queue_;
  /// From 0, and all ones where dropped.
  AnyArray index_;
  std::optional<AnyArray> coefficients_;
  std::uint64_t bins_ = 0;
  bool clustered_ = false;
  std::mutex mutex_;
  std::map<Width, Partition> partitions_;
};

}  // namespace detail

Plan::Plan(const Queue& queue, const AnyInput& index, const PlanOptions& options)
    : state_(std::make_shared<detail::PlanState>(queue, index, options)) {}

std::uint64_t Plan::size() const noexcept { return state_->size(); }
std::uint64_t Plan::bins() const noexcept { return state_->bins(); }

AnyArray Plan::operator()(const AnyInput& weights, const ApplyOptions& options) const {
  return state_->apply(weights, nullptr, options);
}

AnyArray Plan::apply_into(const AnyInput& weights, const AnyArray& out, const ApplyOptions& options) const {
  return state_->apply(weights, &out, options);
}

}  // namespace cltally
