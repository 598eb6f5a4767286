// The device numbers each chunk's keys and adds up their statistics. The host lines those up with the
// earlier.
#include "core/types.hpp"
#include "ops/order/numbering.hpp"
#include "stream/agreement.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr GatherOptions unchecked = {.out_of_range = OutOfRange::drop};
constexpr std::uint64_t nowhere = UINT64_MAX;

GroupState merger(const GroupState& a, const GroupState& b) {
  require_same_job("groups by " + a.key_type.name(), "groups by " + b.key_type.name());
  Bits keys;
  Bits in_a;
  Bits in_b;
  for (std::size_t i = 0, j = 0; i < a.keys.size() || j < b.keys.size();) {
    const bool has_both = i < a.keys.size() && j < b.keys.size();
    const std::int64_t ours = has_both ? sort_rank(a.key_type, a.keys[i]) : (i < a.keys.size() ? 0 : 1);
    const std::int64_t theirs = has_both ? sort_rank(a.key_type, b.keys[j]) : 1 - ours;
    keys.push_back(ours <= theirs ? a.keys[i] : b.keys[j]);
    in_a.push_back(ours <= theirs ? i++ : nowhere);
    in_b.push_back(theirs <= ours ? j++ : nowhere);
  }
  StatisticsState statistics = a.statistics.rearranged(in_a);
  statistics.merge(b.statistics.rearranged(in_b));
  return {a.key_type, keys, statistics};
}

GroupState groups_of(const GroupState& like, const AnyInput& keys, const AnyInput& values) {
  const Queue& queue = like.statistics.sums.queue;
  const Numbering numbering = number_keys(queue, keys, {});
  StatisticsState bins(queue, values.type(), {numbering.range.count}, like.statistics.wanted());
  const Node terms =
      numbering.order ? gather_node(node_of(values), numbering.order, unchecked) : node_of(values);
  bins.scatter(AnyInput(numbering.index), Access::make<AnyInput>(terms),
               {static_cast<int>(numbering.range.base), OutOfRange::drop});
  bins.size = keys.size();
  if (numbering.bins) {
    const AnyInput origins = Access::make<AnyInput>(numbering.bins);
    bins = bins.rearranged(bits_in(reduce_segments(queue, origins, Segments::rows(origins.size(), 1))));
  }
  return {like.key_type, bits_in(numbering.keys), bins};
}

}  // namespace
}  // namespace detail

using namespace detail;

GroupAccumulator::GroupAccumulator(const Queue& queue, Type keys, Type terms,
                                   const std::vector<Reduction>& wanted)
    : state_(make_owned<GroupState>(GroupState{keys, {}, {queue, terms, {0}, wanted}})) {
  require_scalars(keys, "keys");
}

void GroupAccumulator::add(const Chunk& keys, const Chunk& values) {
  require_chunk_type(chunk_type(keys), state_->key_type, "keys");
  require_chunk_type(chunk_type(values), state_->statistics.terms, "values");
  require_same_size("values", chunk_size(values), "keys", chunk_size(keys));
  GroupState next = *state_;
  const auto add_chunk = [&](const DeviceChunk& chunk) {
    next = merger(next, groups_of(next, chunk.inputs[0], chunk.inputs[1]));
  };
  // Each chunk costs a pass over the groups.
  from_position(size(), [&] {
    for_each_chunk(next.statistics.sums.queue, {keys, values}, add_chunk, UINT32_MAX);
  });
  *state_ = next;
}

void GroupAccumulator::merge(const GroupAccumulator& other) { *state_ = merger(*state_, *other.state_); }
void GroupAccumulator::all_reduce(Ranks& ranks) {
  merge_saved(ranks, Queue(state_->statistics.sums.queue), *this);
}
std::uint64_t GroupAccumulator::size() const noexcept { return state_->statistics.size; }
AnyArray GroupAccumulator::keys() const {
  return array_of(state_->statistics.sums.queue, state_->key_type, state_->keys);
}
AnyArray GroupAccumulator::result(Reduction statistic, const MomentOptions& options) const {
  return state_->statistics.result(statistic, options);
}

}  // namespace cltally
