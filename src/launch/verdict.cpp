#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "launch/codegen/program.hpp"
#include "launch/interrupt.hpp"
#include "launch/verdict_state.hpp"

namespace cltally::detail {
namespace {

/// For fewer records, a read of each costs less than a launch and one read.
constexpr std::size_t least_batch = 4;

/// The verdicts that are not yet `past`, with such causes of theirs, in the order of the calls.
Verdicts with_causes(const Verdicts& verdicts, bool Verdict::*past) {
  if (verdicts.size() == 1 && verdicts[0]->causes.empty())
    return (*verdicts[0]).*past ? Verdicts() : verdicts;
  Verdicts found;
  std::unordered_set<const Verdict*> known;
  const auto add = [&](const Verdicts& more) {
    for (const auto& verdict : more) {
      if (!((*verdict).*past) && known.insert(verdict.get()).second) found.push_back(verdict);
    }
  };
  add(verdicts);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t k = 0; k < found.size(); ++k) add(found[k]->causes);
  std::ranges::sort(found, {}, &Verdict::number);
  return found;
}

bool is_on_its_way(const Fetch& fetch) {
  return fetch.arrival && state_of(*fetch.arrival) == Signal::State::running;
}

std::shared_ptr<Fetch> new_fetch() {
  return {new Fetch, [](Fetch* ended) {
            const SignalPtr arrival = std::move(ended->arrival);
            keep_until(arrival, std::shared_ptr<Fetch>(ended));
          }};
}

struct Wanted {
  const Verdict* verdict;
  Record* record;

  [[nodiscard]] bool is_overflow() const { return record == &verdict->overflow; }
};

std::vector<Wanted> unfetched_records(const Verdicts& verdicts, const Memory* except) {
  std::vector<Wanted> wanted;
  for (const auto& verdict : verdicts) {
    for (Record* record : {&verdict->index, &verdict->overflow}) {
      if (record->memory && !record->fetch && record->memory.get() != except)
        wanted.push_back({verdict.get(), record});
    }
  }
  return wanted;
}

/// A queue that is gone was flushed at its end.
void flush_call(const Verdict& verdict) {
  if (verdict.queue != nullptr) verdict.queue->stream->flush();
}

void fetch_one(QueueState& queue, const Wanted& wanted) {
  const SignalPtr& done = wanted.verdict->done;
  if (wanted.verdict->queue != &queue) flush_call(*wanted.verdict);
  const auto fetch = new_fetch();
  fetch->arrival = queue.stream->read(wanted.record->memory->allocation(),
                                      wanted.is_overflow() ? overflow_slot * sizeof(Fault) : 0, sizeof(Fault),
                                      fetch->faults.data(), {{&done, 1}, true});
  wanted.record->fetch = fetch;
}

/// The queue runs in order, so the records are free for later calls at once.
void fetch_batch(QueueState& queue, Kernel& collect, const Buffer& all, std::span<const Wanted> batch) {
  std::uint32_t overflows = 0;
  for (std::size_t k = 0; k < batch.size(); ++k) overflows |= (batch[k].is_overflow() ? 1U : 0U) << k;
  ArgumentWriter arguments;
  arguments.add(all);
  arguments.add(static_cast<std::uint32_t>(batch.size()));
  arguments.add(overflows);
  for (std::size_t k = 0; k < batch_size; ++k)
    arguments.add(k < batch.size() ? batch[k].record->memory.get() : nullptr);

  // From the launch on, only this fetch can tell what the records held. If it is not made, it counts as
  // failed.
  const auto fetch = new_fetch();
  const SignalPtr launched =
      queue.stream->launch(collect, arguments.arguments(), 1, 1, {.wants_signal = true});
  std::ranges::fill(fetch->faults, Fault{.kind = FaultKind::unknown});
  for (std::size_t k = 0; k < batch.size(); ++k) {
    if (batch[k].is_overflow() && queue.may_be_cancelled) batch[k].record->memory->add_user(launched);
    *batch[k].record = {nullptr, fetch, k};
  }
  fetch->arrival = queue.stream->read(all->allocation(), 0, batch.size() * sizeof(Fault),
                                      fetch->faults.data(), {.wants_signal = true});
}

/// The record has arrived, or never will.
Fault take_fault(Record& record) {
  Fault fault{};
  if (const auto& fetch = record.fetch) {
    if (fetch->arrival && state_of(*fetch->arrival) == Signal::State::failed)
      std::ranges::fill(fetch->faults, Fault{.kind = FaultKind::unknown});
    fetch->arrival = nullptr;
    fault = fetch->faults.at(record.slot);
  }
  if (record.memory && fault.kind != FaultKind::none) record.memory->retire();
  record = {};
  return fault;
}

/// Its causes are settled. Their errors come first, since they may be why this call has one.
void settle_one(Verdict& verdict) {
  for (const auto& cause : verdict.causes) {
    if (cause->finding && (!verdict.finding || cause->finding->origin < verdict.finding->origin))
      verdict.finding = cause->finding;
  }
  for (Record* record : {&verdict.index, &verdict.overflow}) {
    const Fault fault = take_fault(*record);
    if (fault.kind == FaultKind::none || verdict.finding) continue;
    // Whoever waits for a command that failed hears of it from the driver.
    const bool is_known = fault.kind == FaultKind::unknown &&
                          (verdict.has_failed_reader || state_of(*verdict.done) == Signal::State::failed);
    verdict.finding = std::make_shared<Finding>(Finding{fault, verdict.number, is_known, is_known});
  }
  if (const auto lineage = verdict.lineage.lock()) lineage->index = nullptr;
  verdict.causes.clear();
  verdict.done = nullptr;
  verdict.is_fetched = verdict.is_settled = true;
}

void note_failed_reader(const Verdicts& verdicts) {
  const std::scoped_lock lock(verdict_mutex());
  for (const auto& verdict : with_causes(verdicts, &Verdict::is_settled)) verdict->has_failed_reader = true;
}

void raise_for_reader(const AnyArray& array, const Verdicts& verdicts) {
  const std::scoped_lock lock(verdict_mutex());
  const auto& own = Access::lineage(array);
  std::shared_ptr<Finding> first;
  for (const auto& verdict : verdicts) {
    const bool counts = own && own->verdict == verdict ? !is_clear(*verdict) : !is_spent(*verdict);
    if (counts && (!first || verdict->finding->origin < first->origin)) first = verdict->finding;
  }
  if (!first) return;
  for (const auto& verdict : verdicts) verdict->is_reported |= verdict->finding == first;
  first->is_seen = first->is_read = true;
  raise(*first);
}

/// Reads an array whose buffer has the size of a record's, together with the record that may lie behind it.
void read_with_record(QueueState& queue, const AnyArray& array, const Verdicts& verdicts,
                      std::vector<SignalPtr> after, void* destination) {
  const Buffer& memory = Access::memory(array);
  fetch(queue, verdicts, memory.get());
  const auto fetched = new_fetch();
  queue.read(*memory, array.event(), 0, record_bytes, fetched->faults.data(), std::move(after));
  const std::size_t size = array.type().size();
  std::memcpy(destination, reinterpret_cast<const std::byte*>(fetched->faults.data()) + array.offset() * size,
              array.size() * size);

  const std::scoped_lock lock(verdict_mutex());
  for (const auto& verdict : verdicts) {
    Record& record = verdict->overflow;
    if (record.memory == memory && !record.fetch) record = {memory, fetched, overflow_slot};
  }
}

}  // namespace

Verdict::~Verdict() {
  // A long line of calls would otherwise take as deep a stack.
  while (!causes.empty()) {
    const std::shared_ptr<Verdict> cause = std::move(causes.back());
    causes.pop_back();
    if (cause.use_count() != 1) continue;
    causes.insert(causes.end(), cause->causes.begin(), cause->causes.end());
    cause->causes.clear();
  }
}

std::mutex& verdict_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

void fetch(QueueState& queue, const Verdicts& verdicts, const Memory* except) {
  queue.stream->refuse_capture();
  std::unique_lock queue_lock(queue.mutex);
  std::unique_lock lock(verdict_mutex());
  Verdicts open = with_causes(verdicts, &Verdict::is_fetched);
  Kernel* collect = nullptr;
  Buffer all;
  if (queue.in_order && open.size() >= least_batch) {
    lock.unlock();
    collect = &queue.kernel(Program(Shape{}).file("launch/collect_faults.cl"), "collect_faults", queue_lock);
    all = queue.attempt([&] { return queue.pool->take(batch_size * sizeof(Fault), Contents::anything); });
    lock.lock();
  }
  queue.attempt([&] {
    std::vector<Wanted> together;
    for (const Wanted& wanted : unfetched_records(open, except)) {
      if (collect != nullptr && wanted.verdict->queue == &queue) {
        together.push_back(wanted);
      } else {
        fetch_one(queue, wanted);
      }
    }
    for (std::span<const Wanted> rest = together; !rest.empty();) {
      const std::size_t count = std::min(rest.size(), batch_size);
      fetch_batch(queue, *collect, all, rest.first(count));
      rest = rest.subspan(count);
    }
  });
  if (except != nullptr) return;
  for (const auto& verdict : open) verdict->is_fetched = true;
}

bool try_settle(const std::shared_ptr<Verdict>& verdict) {
  for (const auto& each : with_causes({verdict}, &Verdict::is_settled)) {
    for (const Record* record : {&each->index, &each->overflow}) {
      if (record->fetch ? is_on_its_way(*record->fetch) : record->memory != nullptr) return false;
    }
    settle_one(*each);
  }
  return true;
}

void settle(const Verdicts& verdicts) {
  std::unique_lock lock(verdict_mutex());
  for (const auto& verdict : with_causes(verdicts, &Verdict::is_settled)) {
    for (const Record* record : {&verdict->index, &verdict->overflow}) {
      const SignalPtr arrival = record->fetch ? record->fetch->arrival : nullptr;
      if (!arrival) continue;
      lock.unlock();
      try {
        watch(*arrival);
        arrival->wait();
      } catch (const DeviceError&) {
        if (state_of(*arrival) != Signal::State::failed) throw;
      }
      lock.lock();
    }
    if (!verdict->is_settled) settle_one(*verdict);
  }
}

void raise(const Finding& finding) {
  throw_if_any(finding.fault);
  throw std::logic_error("a finding without a fault");
}

ByteRange range_of(const AnyArray& array) {
  const std::uint64_t first =
      Access::memory(array)->allocation().start + array.offset() * array.type().size();
  return {first, first + array.size() * array.type().size()};
}

void find_lineages(const AnyArray& array, Lineages& found) {
  const auto& own = Access::lineage(array);
  Lineages marked;
  Access::memory(array)->marks()->find(range_of(array), marked);
  if (!own && marked.empty()) return;

  const std::scoped_lock lock(verdict_mutex());
  if (own && !is_clear(*own->verdict)) found.push_back(own);
  for (const auto& lineage : marked) {
    if (lineage != own && !is_spent(*lineage->verdict)) found.push_back(lineage);
  }
}

Buffer index_record(const Context& context, const Lineage& lineage) {
  const std::scoped_lock lock(verdict_mutex());
  const auto& finding = lineage.verdict->finding;
  return finding ? Memory::allocate(context, sizeof(Fault), &finding->fault) : lineage.index;
}

SignalPtr signal_to_await(const QueueState& queue, const Lineage& lineage) {
  const std::scoped_lock lock(verdict_mutex());
  const Verdict& verdict = *lineage.verdict;
  if (!verdict.done || (verdict.queue == &queue && queue.in_order)) return nullptr;
  if (verdict.queue != &queue) flush_call(verdict);
  return verdict.done;
}

void await(const AnyArray& array, void* destination) {
  QueueState& queue = *Access::state(Access::queue(array));
  const Memory& memory = *Access::memory(array);
  const std::size_t size = array.type().size();
  const bool reads = destination != nullptr && !array.empty();
  Lineages lineages;
  find_lineages(array, lineages);
  Verdicts verdicts;
  std::vector<SignalPtr> after;
  for (const auto& lineage : lineages) {
    verdicts.push_back(lineage->verdict);
    if (SignalPtr done = signal_to_await(queue, *lineage)) after.push_back(std::move(done));
  }

  // The records are asked for ahead of the elements, so that one wait serves for both.
  const bool with_record = reads && !verdicts.empty() && memory.bytes() == record_bytes;
  try {
    if (with_record) read_with_record(queue, array, verdicts, after, destination);
    if (!verdicts.empty()) fetch(queue, verdicts);
    if (reads && !with_record)
      queue.read(memory, array.event(), array.offset() * size, array.size() * size, destination, after);
  } catch (const DeviceError&) {
    note_failed_reader(verdicts);
    // Even after an error, the caller may take the call for over and free what it borrowed.
    array.event().wait();
    throw;
  }
  if (!verdicts.empty()) settle(verdicts);
  if (!reads) array.event().wait();
  if (!verdicts.empty()) raise_for_reader(array, verdicts);
  queue.context->replay_errors().throw_known();
}

}  // namespace cltally::detail
