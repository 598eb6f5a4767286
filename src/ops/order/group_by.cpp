#include "cltally/group_by.hpp"

#include <algorithm>

#include "cltally/moments.hpp"
#include "cltally/scatter.hpp"
#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "ops/bins/plan_state.hpp"
#include "ops/fold/extreme.hpp"
#include "ops/order/numbering.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr GatherOptions unchecked = {.out_of_range = OutOfRange::drop};

bool is_spread(GroupOp op) { return op == GroupOp::variance || op == GroupOp::deviation; }

/// The results for every bin of a numbering.
class BinResults {
 public:
  BinResults(const Queue& queue, const Numbering& numbering, AnyInput values, const GroupOptions& options)
      : queue_(queue),
        index_(numbering.index),
        values_(std::move(values)),
        options_{.bins = numbering.range.count,
                 .columns = options.columns,
                 .base = static_cast<int>(numbering.range.base),
                 .out_of_range = OutOfRange::drop,
                 .ddof = options.ddof,
                 .after = options.after} {}

  /// The pass for a variance then also serves the other moments.
  void find_moments() { moments_ = scatter_moments(queue_, index_, values_, options_); }

  [[nodiscard]] AnyArray of(GroupOp op) const {
    switch (op) {
      case GroupOp::sum:
        return bincount(queue_, index_, values_,
                        {.bins = options_.bins,
                         .columns = options_.columns,
                         .base = options_.base,
                         .out_of_range = options_.out_of_range,
                         .after = options_.after});
      case GroupOp::min:
        return scattered(ScatterOp::min);
      case GroupOp::max:
        return scattered(ScatterOp::max);
      case GroupOp::count:
        return moments_ ? AnyArray(moments_->count) : scattered(ScatterOp::count);
      case GroupOp::mean:
        return moments_ ? moments_->mean : scattered(ScatterOp::mean);
      case GroupOp::variance:
        return moments_ ? moments_->variance : scattered(ScatterOp::variance);
      case GroupOp::deviation:
        return moments_ ? moments_->deviation : scattered(ScatterOp::deviation);
      case GroupOp::median:
        break;
    }
    return scattered(ScatterOp::median);
  }

 private:
  [[nodiscard]] AnyArray scattered(ScatterOp op) const {
    return scatter(queue_, index_, values_, op, options_);
  }

  const Queue& queue_;
  AnyInput index_;
  AnyInput values_;
  ScatterOptions options_;
  std::optional<Moments> moments_;
};

AnyArray stored(const Queue& queue, const Node& input, const WaitList& after) {
  Call call(queue, after);
  call.reads(input, "values");
  check_ids(call);
  return call.finish(copy_of(call, input, input->type, 0));
}

}  // namespace
}  // namespace detail

Groups group_by(const Queue& queue, const AnyInput& keys, const AnyInput& values,
                const std::vector<GroupOp>& ops, const GroupOptions& options) {
  using namespace detail;
  require_ordered(keys.type(), "keys");
  require_scalars(values.type(), "values");
  make_binning({node_of(keys), node_of(values), "values", options.columns, std::nullopt, "keys"});

  const Numbering numbering = number_keys(queue, keys, options.after);
  Node terms = node_of(values);
  if (numbering.order) {
    const bool is_whole = !terms->may_have_absent();
    terms = gather_node(terms, numbering.order, unchecked, options.columns);
    // A scatter may read its values more than once, and a gather is slow.
    if (is_whole) terms = node_of(stored(queue, terms, options.after));
  }
  BinResults results(queue, numbering, Access::make<AnyInput>(terms), options);
  if (ops.size() > 1 && std::ranges::any_of(ops, is_spread)) results.find_moments();
  Groups groups = {numbering.keys, {}};
  for (const GroupOp op : ops) {
    const AnyArray bins = results.of(op);
    groups.results.push_back(
        numbering.bins
            ? stored(queue, gather_node(node_of(bins), numbering.bins, unchecked, options.columns), {})
            : bins);
  }
  return groups;
}

}  // namespace cltally
