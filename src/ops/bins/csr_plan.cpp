// A plan of a CSR matrix, whose entries are grouped by bin already.
#include <algorithm>
#include <map>

#include "core/fault.hpp"
#include "core/types.hpp"
#include "ops/bins/grouping.hpp"
#include "ops/bins/plan_state.hpp"

namespace cltally {
namespace detail {
namespace {

/// Counted from 0. Throws IndexError unless they rise from the first entry to the end of the last.
std::vector<std::uint32_t> checked_offsets(const Queue& queue, const Node& offsets, std::uint64_t entries,
                                           const CsrOptions& options) {
  const AnyArray copy = [&] {
    Call call(queue, options.after);
    call.reads(offsets, "offsets");
    check_ids(call);
    return call.finish(copy_of(call, offsets, Scalar::i64, UINT64_MAX));
  }();
  std::vector<std::int64_t> given(copy.size());
  copy.read(given.data());
  std::vector<std::uint32_t> checked;
  checked.reserve(given.size());
  for (const std::int64_t value : given) {
    const std::uint64_t offset = static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(options.base);
    const bool rises = checked.empty() ? offset == 0 : offset >= checked.back() && offset <= entries;
    if (!rises || (checked.size() + 1 == given.size() && offset != entries)) {
      throw IndexError("offset " + std::to_string(value) + " at position " + std::to_string(checked.size()) +
                           " is out of range: offsets start at " + std::to_string(options.base) +
                           ", never fall and end at " + std::to_string(entries + options.base),
                       checked.size(), value);
    }
    checked.push_back(static_cast<std::uint32_t>(offset));
  }
  return checked;
}

/// Where each long row's ids first reach another block. A block has about `share` entries of such a row.
std::vector<BlockStart> block_starts(const AnyArray& ids, std::span<const std::uint32_t> offsets,
                                     std::uint64_t size, std::uint64_t share) {
  const std::uint64_t blocks = share == 0 ? 0 : ids.size() / (offsets.size() * share);
  if (blocks < 2) return {};
  std::vector<std::byte> values(ids.size() * ids.type().size());
  ids.read(values.data());
  const std::uint64_t width = size / blocks + 1;
  std::vector<BlockStart> starts;
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    std::uint64_t end_id = 0;
    for (std::uint32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      const std::uint64_t id = widened(ids.type(), values.data() + entry * ids.type().size());
      if (id < end_id || id >= size) continue;
      starts.push_back({entry, static_cast<std::uint32_t>(id / width)});
      end_id = (id / width + 1) * width;
    }
  }
  return starts;
}

class CsrPlan : public PlanState {
 public:
  CsrPlan(const Queue& queue, const AnyInput& offsets, const AnyInput& ids, std::uint64_t size,
          const CsrOptions& options)
      : PlanState(queue, size),
        may_drop_(node_of(ids)->may_have_absent() ||
                  (options.coefficients && node_of(*options.coefficients)->may_have_absent())) {
    require_indices(offsets.type(), options.base, "offsets");
    require_indices(ids.type(), options.base, "ids");
    require_length(size, "size");
    if (offsets.size() == 0)
      throw UsageError("offsets: there must be one more than there are bins, but it is empty");
    set_bins(offsets.size() - 1);
    if (!can_group(ids.size(), bins())) {
      throw UsageError(
          "offsets: a matrix has fewer than 2^31 rows and entries; make a plan for each block of its rows");
    }
    copy_entries(node_of(ids), "ids", {size, static_cast<std::uint32_t>(options.base)}, FaultKind::id,
                 options.coefficients, options.after);
    offsets_ = checked_offsets(queue, node_of(offsets), ids.size(), options);
    starts_ = block_starts(entries()->array.value(), offsets_, size,
                           Access::state(queue)->tuning->bins.block_share);
  }

 private:
  [[nodiscard]] Node entry_weights(const Node& weights, std::uint64_t columns) const override {
    if (columns > 1 || may_drop_)
      return gather_node(weights, entries(), {.out_of_range = OutOfRange::drop}, columns);
    return make_node({.file = "bins/operands/gather_checked.cl",
                      .type = weights->type,
                      .size = entries()->size,
                      .parts = {{"values", weights}, {"ids", entries()}}});
  }

  AnyArray run(Call& call, const ScatterAdd& job, const AnyArray& result) override {
    const RowSplit split = row_split(call, job);
    if (!groupings_.contains(split))
      groupings_.emplace(split, grouping_of(queue(), offsets_, starts_, split));
    const Grouping& grouping = groupings_.at(split);
    for (const AnyArray& array : {grouping.tasks, grouping.long_bins}) call.reads(node_of(array), "plan");
    add_grouped(call, job, grouping);
    return call.finish(result);
  }

  bool may_drop_;
  std::vector<std::uint32_t> offsets_;
  std::vector<BlockStart> starts_;
  std::map<RowSplit, Grouping> groupings_;
};

}  // namespace
}  // namespace detail

Plan Plan::from_csr(const Queue& queue, const AnyInput& offsets, const AnyInput& ids, std::uint64_t size,
                    const CsrOptions& options) {
  return Plan(std::make_shared<detail::CsrPlan>(queue, offsets, ids, size, options));
}

}  // namespace cltally
