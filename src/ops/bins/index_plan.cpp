// A plan of indices saves their check, narrows them, and keeps them grouped or partitioned.
#include <map>

#include "cltally/sum.hpp"
#include "ops/bins/buckets.hpp"
#include "ops/bins/claims.hpp"
#include "ops/bins/grouping.hpp"
#include "ops/bins/plan_state.hpp"

namespace cltally {
namespace detail {
namespace {

/// Whether most indices lie near the next one, as those of an image's pixels do.
bool is_clustered(const Queue& queue, const AnyArray& index) {
  if (index.empty()) return false;
  const Node near = make_node({.file = "bins/operands/near_next.cl",
                               .type = Scalar::u8,
                               .size = index.size() - 1,
                               .arguments = {{"index", index}}});
  return sum(queue, Access::make<AnyInput>(near)).get().as<std::uint64_t>() >= index.size() / 4 * 3;
}

/// What was made before, unless that call failed, or else what `make` returns.
template <class Key, class Kept, class Make>
Kept recalled(std::map<Key, Kept>& kept, const Key& key, const Make& make) {
  std::erase_if(kept,
                [](const auto& entry) { return Access::state(entry.second.tasks.event())->has_failed(); });
  const auto found = kept.find(key);
  return found != kept.end() ? found->second : make();
}

/// Keeps it with the event of the call that made it.
template <class Key, class Kept>
AnyArray remembered(std::map<Key, Kept>& kept, const Key& key, Kept made, AnyArray done) {
  // What a graph makes does not exist until it is replayed.
  if (Access::state(Access::queue(done))->stream->is_capturing()) return done;
  made.tasks = Access::stamped(made.tasks, done.event(), nullptr);
  kept.try_emplace(key, std::move(made));
  return done;
}

class IndexPlan : public PlanState {
 public:
  IndexPlan(const Queue& queue, const AnyInput& index, const PlanOptions& options)
      : PlanState(queue, index.size()) {
    require_indices(index.type(), options.base, "index");
    set_bins(count_bins(queue, {node_of(index), nullptr, 1, 1}, options.bins, options.base, nullptr,
                        Scalar::u8, options.after));
    copy_entries(node_of(index), "index", {bins(), static_cast<std::uint32_t>(options.base)},
                 options.out_of_range == OutOfRange::error ? FaultKind::index : FaultKind::none,
                 options.coefficients, options.after);
    clustered_ = queue.path() != Path::cpu && is_clustered(queue, entries()->array.value());
  }

 private:
  [[nodiscard]] Node entry_weights(const Node& weights, std::uint64_t /*columns*/) const override {
    return weights;
  }

  AnyArray run(Call& call, const ScatterAdd& job, const AnyArray& result) override {
    // A grouping that is kept has a task for every bin.
    const bool is_dense = !is_sparse(job, call.tuning().bins.min_sparsity);
    if (is_dense && suits_grouping(call, job)) return run_grouped(call, job, result);
    const ScatterAdd flat = flattened(job);
    const auto layout = is_dense ? bucket_layout(call, flat) : std::nullopt;

    if (layout && !layout->in_rounds) return run_in_buckets(call, flat, *layout, result);
    scatter_add(call, job);
    return call.finish(result);
  }

  AnyArray run_grouped(Call& call, const ScatterAdd& job, const AnyArray& result) {
    const RowSplit split = row_split(call, job);
    const Grouping grouping =
        recalled(groupings_, split, [&] { return group_by_bin(call, job, split, Lifetime::kept); });
    for (const Node& node : {grouping.order, node_of(grouping.tasks), node_of(grouping.long_bins)})
      call.reads(node, "plan");
    add_grouped(call, job, grouping);
    return remembered(groupings_, split, grouping, call.finish(result));
  }

  AnyArray run_in_buckets(Call& call, const ScatterAdd& flat, const BucketLayout& layout,
                          const AnyArray& result) {
    const std::pair key(flat.given.spread, layout.cuts);
    const Payload holds = clustered_ ? Payload::positions : Payload::ranks;
    const Partition partition = recalled(partitions_, key, [&] {
      Partition made = new_partition(call, flat, layout, holds);
      fill_partition(call, flat, layout, 0, made);
      return made;
    });
    for (const AnyArray& array :
         {partition.table, partition.tasks, partition.bins, partition.payload.value()}) {
      call.reads(node_of(array), "plan");
    }
    const Partition moved = clustered_ ? partition : with_moved_terms(call, partition, flat.terms);
    add_buckets(call, flat, layout, moved, global_bins_for(call, flat, layout));
    return remembered(partitions_, key, partition, call.finish(result));
  }

  bool clustered_ = false;
  std::map<RowSplit, Grouping> groupings_;
  /// By the columns in a row, and the cuts.
  std::map<std::pair<std::uint64_t, BucketCuts>, Partition> partitions_;
};

}  // namespace
}  // namespace detail

Plan::Plan(const Queue& queue, const AnyInput& index, const PlanOptions& options)
    : state_(std::make_shared<detail::IndexPlan>(queue, index, options)) {}

}  // namespace cltally
