// The device finds each chunk's top, and the host merges that with the best so far.
#include <algorithm>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "ops/bins/binning.hpp"
#include "stream/agreement.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr std::uint64_t absent = UINT64_MAX;

std::string job_of(const TopState& state) {
  return std::string(state.lowest ? "the lowest " : "the top ") + std::to_string(state.k) + " of " +
         state.type.name() + shape_in_words(state.shape);
}

TopState filled(TopState state) {
  state.values.resize(element_count(state.shape, "shape") * state.k, nan_bits(state.type));
  state.positions.resize(state.values.size(), absent);
  return state;
}

TopState merger(const TopState& earlier, const TopState& later) {
  require_same_job(job_of(earlier), job_of(later));
  const TopState a = filled(earlier);
  const TopState b = filled(later);
  TopState both = a;
  both.size += b.size;
  for (std::size_t first = 0; first < a.values.size(); first += a.k) {
    for (std::size_t i = first, j = first, to = first; to < first + a.k; ++to) {
      const std::int64_t ours = sort_rank(a.type, a.values[i]);
      const std::int64_t theirs = sort_rank(a.type, b.values[j]);
      const bool takes_later = b.positions[j] != absent &&
                               (a.positions[i] == absent || (a.lowest ? theirs < ours : theirs > ours));
      both.values[to] = takes_later ? b.values[j] : a.values[i];
      both.positions[to] = takes_later ? a.size + b.positions[j] : a.positions[i];
      ++(takes_later ? j : i);
    }
  }
  return both;
}

TopState top_of(const TopState& like, const AnyInput& values, std::vector<std::uint64_t> shape, int axis) {
  const TopOptions options = {shape, axis, like.lowest};
  const auto rank = static_cast<int>(shape.size());
  if (axis < -rank || axis >= rank) throw UsageError("axis: the shape has no axis " + std::to_string(axis));
  const auto along = shape.begin() + (axis + rank) % rank;
  const std::uint64_t length = *along;
  const std::uint64_t inner = element_count({along + 1, shape.end()}, "shape");
  shape.erase(along);
  if (shape != like.shape) throw UsageError("shape: the chunk's other axes are not the accumulator's");

  const std::uint64_t k = std::min(like.k, length);
  const Top top = top_k(like.queue, values, k, options);
  const Bits found = bits_in(top.values);
  const Bits positions = bits_in(top.positions);
  TopState part = filled({like.queue, like.type, like.k, like.shape, like.lowest, {}, {}, length});
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t to = (i / inner / k * inner + i % inner) * like.k + i / inner % k;
    part.values[to] = found[i];
    part.positions[to] = positions[i];
  }
  return part;
}

}  // namespace
}  // namespace detail

using namespace detail;

TopAccumulator::TopAccumulator(const Queue& queue, Type values, std::uint64_t k,
                               std::vector<std::uint64_t> shape, bool lowest)
    : state_(make_owned<TopState>(TopState{queue, values, k, std::move(shape), lowest})) {
  require_scalars(values, "values");
  require_room(queue, k, element_count(state_->shape, "shape"), Scalar::i64);
}

void TopAccumulator::add(const Chunk& values) {
  require_chunk_type(chunk_type(values), state_->type, "values");
  TopState next = *state_;
  from_position(size(), [&] {
    for_each_chunk(next.queue, {values}, [&](const DeviceChunk& chunk) {
      next = merger(next, top_of(next, chunk.inputs[0], {chunk.inputs[0].size()}, 0));
    });
  });
  *state_ = next;
}

void TopAccumulator::add(const AnyInput& values, const std::vector<std::uint64_t>& shape, int axis) {
  require_chunk_type(values.type(), state_->type, "values");
  *state_ = merger(*state_, top_of(*state_, values, shape, axis));
}

void TopAccumulator::merge(const TopAccumulator& other) { *state_ = merger(*state_, *other.state_); }
void TopAccumulator::all_reduce(Ranks& ranks) { merge_saved(ranks, Queue(state_->queue), *this); }
std::uint64_t TopAccumulator::size() const noexcept { return state_->size; }

Top TopAccumulator::result() const {
  const TopState all = filled(*state_);
  return {array_of(all.queue, all.type, all.values), array_of(all.queue, Scalar::i64, all.positions)};
}

}  // namespace cltally
