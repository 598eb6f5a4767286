// Sums, and scans, whose carry is a sum.
#include "core/types.hpp"
#include "ops/fold/fold.hpp"
#include "ops/totals.hpp"
#include "stream/agreement.hpp"
#include "stream/host_data.hpp"
#include "stream/pipeline.hpp"
#include "stream/states.hpp"

namespace cltally {
namespace detail {
namespace {

TotalsState no_sum(const Queue& queue, Type terms, std::optional<Type> wanted,
                   const std::optional<Type>& implied) {
  require_numbers(terms, "terms");
  if (implied) settle_type(wanted, *implied);
  const Type type = result_type(terms, wanted);
  return {"a sum of " + terms.name() + " into " + type.name(), type, planes_for_sum(queue, terms)};
}

Planes with_terms(const Planes& planes, const AnyInput& terms) {
  return merged(planes, sum_into_planes(planes.queue, node_of(terms)));
}

/// Scans a chunk from the carry, and then adds the chunk to the carry.
AnyArray scan_chunk(const ScanState& scan, Planes& carry, const AnyInput& values, const AnyArray* out) {
  // First, as a scan in place destroys the terms.
  const Planes next = with_terms(carry, values);
  const Type type = scan.initial.type();
  Fold fold = {.terms = node_of(values),
               .implied = type,
               .is_scan = true,
               .exclusive = scan.exclusive,
               .initial = scan.initial};
  if (carry.words) fold.carried = by_lanes(carry);
  AnyArray result =
      run_fold(carry.queue, std::move(fold), out, scan.carry.wraps ? std::optional(type) : std::nullopt,
               {next.words ? next.words->event() : Event()});
  result.wait();
  carry = completed(next);
  return result;
}

}  // namespace

void TotalsState::merge(const TotalsState& other) {
  require_same_job(job, other.job);
  planes = completed(merged(planes, other.planes));
  size += other.size;
}

void TotalsState::reduce(Ranks& ranks, Over over) {
  require_same_job(ranks, job);
  const std::uint64_t total_size =
      over == Over::all_ranks ? sum_over_all(ranks, size) : sum_over_lower(ranks, size);
  planes = reduced(ranks, planes, over);
  size = total_size;
}

SumState::SumState(const Queue& queue, Type term_type, const std::optional<Type>& named,
                   const std::optional<Type>& implied)
    : terms(term_type),
      totals(no_sum(queue, term_type, named, implied)),
      wraps(!must_fit(terms, totals.type, named)) {}

void SumState::add(const Chunk& values) {
  require_chunk_type(chunk_type(values), terms, "values");
  Planes next = totals.planes;
  from_position(totals.size, [&] {
    for_each_chunk(totals.planes.queue, {values},
                   [&](const DeviceChunk& chunk) { next = completed(with_terms(next, chunk.inputs[0])); });
  });
  totals.planes = next;
  totals.size += chunk_size(values);
}

Value SumState::result() const { return read_value(rounded(totals.planes, totals.type, wraps)); }

ScanState::ScanState(const Queue& queue, Type terms, const ScanAccumulatorOptions& options,
                     const std::optional<Type>& implied)
    : carry(queue, terms, options.type, implied),
      initial(converted(options.initial.value_or(0), carry.totals.type, "initial")),
      exclusive(options.exclusive) {}

AnyArray ScanState::add(const AnyInput& values, const AnyArray* out) {
  require_chunk_type(values.type(), carry.terms, "values");
  if (out != nullptr) require_chunk_type(out->type(), initial.type(), "out");
  if (out != nullptr) require_same_size("out", out->size(), "values", values.size());
  TotalsState& totals = carry.totals;
  AnyArray result = from_position(totals.size, [&] { return scan_chunk(*this, totals.planes, values, out); });
  totals.size += values.size();
  return result;
}

void ScanState::add(const HostInput& values, const HostOutput& out) {
  require_chunk_type(values.type(), carry.terms, "values");
  require_chunk_type(out.type(), initial.type(), "out");
  require_same_size("out", out.size(), "values", values.size());
  require_apart_or_same(values, out);
  Planes next = carry.totals.planes;
  for_each_chunk(carry.totals.planes.queue, values, out, [&](const DeviceChunk& chunk) {
    scan_chunk(*this, next, chunk.inputs[0], chunk.output ? &*chunk.output : nullptr);
  });
  carry.totals.planes = next;
  carry.totals.size += values.size();
}

}  // namespace detail

SumAccumulator::SumAccumulator(const Queue& queue, Type terms, std::optional<Type> type)
    : state_(detail::make_owned<detail::SumState>(queue, terms, type)) {}

void SumAccumulator::add(const Chunk& values) { state_->add(values); }
void SumAccumulator::merge(const SumAccumulator& other) { state_->totals.merge(other.state_->totals); }
void SumAccumulator::all_reduce(Ranks& ranks) { state_->totals.reduce(ranks, detail::Over::all_ranks); }
std::uint64_t SumAccumulator::size() const noexcept { return state_->totals.size; }
Value SumAccumulator::result() const { return state_->result(); }

ScanAccumulator::ScanAccumulator(const Queue& queue, Type terms, const ScanAccumulatorOptions& options)
    : state_(detail::make_owned<detail::ScanState>(queue, terms, options)) {}

AnyArray ScanAccumulator::add(const AnyInput& values) { return state_->add(values, nullptr); }
AnyArray ScanAccumulator::add_into(const AnyInput& values, const AnyArray& out) {
  return state_->add(values, &out);
}
void ScanAccumulator::add_into(const HostInput& values, const HostOutput& out) { state_->add(values, out); }
void ScanAccumulator::merge(const SumAccumulator& earlier) {
  state_->carry.totals.merge(earlier.state_->totals);
}
std::uint64_t ScanAccumulator::size() const noexcept { return state_->carry.totals.size; }
Type ScanAccumulator::type() const noexcept { return state_->initial.type(); }

}  // namespace cltally
