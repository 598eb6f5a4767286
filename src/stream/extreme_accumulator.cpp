// The device finds each chunk's extreme, and the host keeps the best so far.
#include <array>

#include "core/types.hpp"
#include "ops/fold/extreme.hpp"
#include "stream/agreement.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

using Best = std::optional<Extremum<Value>>;

struct Ranking {
  bool seek_lowest;
  /// Whether -0 equals +0.
  bool zeros_tie;

  [[nodiscard]] Reduction reduction() const {
    if (zeros_tie) return seek_lowest ? Reduction::argmin : Reduction::argmax;
    return seek_lowest ? Reduction::min : Reduction::max;
  }
};

Ranking ranking_of(const ExtremeState& state) {
  const bool finds_position = state.sought == Extreme::argmin || state.sought == Extreme::argmax;
  return {.seek_lowest = state.sought == Extreme::min || state.sought == Extreme::argmin,
          .zeros_tie = finds_position || !state.type.is_float()};
}

std::string job_of(const ExtremeState& state) {
  static constexpr std::array names = {"a min", "a max", "an argmin", "an argmax"};
  return names.at(static_cast<std::size_t>(state.sought)) + (" of " + state.type.name());
}

std::int64_t badness(const Value& value, Ranking ranking) {
  return detail::badness(value, ranking.seek_lowest, ranking.zeros_tie);
}

/// `later` is the extreme of the elements from position `first` on.
void keep_better(Best& best, const Best& later, std::uint64_t first, Ranking ranking) {
  if (!later || (best && badness(best->value, ranking) <= badness(later->value, ranking))) return;
  best = Extremum<Value>{first + later->position, later->id, later->value};
}

}  // namespace

ExtremeState::ExtremeState(Queue on, Type values, Extreme extreme)
    : queue(std::move(on)), type(values), sought(extreme) {
  require_numbers(values, "values");
  require_ordered(values, "values");
  if (extreme > Extreme::argmax) throw UsageError("sought: it is not min, max, argmin or argmax");
}

void ExtremeState::add(const Chunk& values) {
  require_chunk_type(chunk_type(values), type, "values");
  const Ranking ranking = ranking_of(*this);
  Best found = best;
  std::uint64_t first = size;
  from_position(size, [&] {
    for_each_chunk(queue, {values}, [&](const DeviceChunk& chunk) {
      keep_better(found, find_extreme(queue, node_of(chunk.inputs[0]), ranking.reduction()).get(), first,
                  ranking);
      first += chunk.inputs[0].size();
    });
  });
  best = found;
  size = first;
}

void ExtremeState::merge(const ExtremeState& other) {
  require_same_job(job_of(*this), job_of(other));
  keep_better(best, other.best, size, ranking_of(*this));
  size += other.size;
}

void ExtremeState::reduce(Ranks& ranks) {
  require_same_job(ranks, job_of(*this));
  const std::uint64_t first = sum_over_lower(ranks, size);
  const std::int64_t own = best ? badness(best->value, ranking_of(*this)) : INT64_MAX;
  std::int64_t least = own;
  ranks.least({&least, 1});
  std::int64_t winner = best && own == least ? ranks.rank() : INT64_MAX;
  ranks.least({&winner, 1});

  // The other ranks add zeros to the winner's record.
  std::array<std::uint64_t, 5> words = {size};
  if (best && winner == ranks.rank())
    words = {size, first + best->position, best->id.has_value(), best->id.value_or(0), bits_of(best->value)};
  ranks.sum(words);
  const auto& [total_size, position, has_id, id, bits] = words;
  size = total_size;
  if (winner != INT64_MAX)
    best = Extremum<Value>{position, has_id != 0 ? std::optional(id) : std::nullopt, Value(type, &bits)};
}

}  // namespace detail

ExtremeAccumulator::ExtremeAccumulator(const Queue& queue, Type values, Extreme sought)
    : state_(detail::make_owned<detail::ExtremeState>(queue, values, sought)) {}

void ExtremeAccumulator::add(const Chunk& values) { state_->add(values); }
void ExtremeAccumulator::merge(const ExtremeAccumulator& other) { state_->merge(*other.state_); }
void ExtremeAccumulator::all_reduce(Ranks& ranks) { state_->reduce(ranks); }
std::uint64_t ExtremeAccumulator::size() const noexcept { return state_->size; }
std::optional<Extremum<Value>> ExtremeAccumulator::result() const { return state_->best; }

}  // namespace cltally
