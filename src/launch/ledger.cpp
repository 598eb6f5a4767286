#include <algorithm>
#include <unordered_set>

#include "core/access.hpp"
#include "launch/queue_state.hpp"
#include "launch/verdict_state.hpp"

namespace cltally::detail {
namespace {

/// How many errors are kept for finish() although no array can raise them any more.
constexpr std::size_t max_orphans = 64;
constexpr std::chrono::milliseconds request_period{10};

}  // namespace

Ledger::~Ledger() {
  // A small result's mark leads back to its own buffer while the verdict is open.
  const std::scoped_lock lock(verdict_mutex());
  for (const Entry& entry : entries_) {
    if (const Buffer memory = entry.verdict->overflow.memory) memory->marks()->clear();
    entry.verdict->queue = nullptr;
  }
}

std::shared_ptr<Lineage> Ledger::enter(const Account& account, const SignalPtr& done) {
  if (account.causes.empty() && !account.owns_index && !account.overflow) {
    for (const AnyArray& output : account.outputs)
      Access::memory(output)->marks()->assign(range_of(output), {});
    return nullptr;
  }
  static std::uint64_t numbered = 0;
  Entry entry = {std::make_shared<Verdict>(), {}};
  auto lineage = std::make_shared<Lineage>(Lineage{entry.verdict, account.index});
  Verdict& verdict = *entry.verdict;
  verdict.queue = &queue_;
  verdict.lineage = lineage;
  for (const auto& cause : account.causes) verdict.causes.push_back(cause->verdict);
  if (account.owns_index) verdict.index.memory = account.index;
  verdict.overflow.memory = account.overflow;
  verdict.done = done;

  const std::scoped_lock lock(verdict_mutex());
  verdict.number = ++numbered;
  for (const AnyArray& output : account.outputs) {
    const Memory& memory = *Access::memory(output);
    memory.marks()->assign(range_of(output), lineage);
    entry.outputs.push_back(
        {memory.marks(), memory.is_shared() ? memory.marks() : nullptr, range_of(output)});
  }
  // A caller who reads each result leaves no entries behind.
  while (entries_.size() > fetched_ && is_clear(*entries_.back().verdict)) {
    close(entries_.back());
    entries_.pop_back();
  }
  entries_.push_back(std::move(entry));
  needs_tidying_ = entries_.size() - fetched_ >= batch_size;
  return lineage;
}

std::shared_ptr<Lineage> Ledger::pass_on(const Account& account, const SignalPtr& done) {
  for (const AnyArray& output : account.outputs)
    Access::memory(output)->marks()->assign(range_of(output), {});
  if (!account.index) return nullptr;
  auto lineage = std::make_shared<Lineage>(Lineage{std::make_shared<Verdict>(), account.index});
  lineage->verdict->lineage = lineage;
  lineage->verdict->done = done;
  return lineage;
}

Verdicts Ledger::open_verdicts(std::size_t first) const {
  Verdicts open;
  for (std::size_t k = first; k < entries_.size(); ++k) {
    if (!entries_[k].verdict->is_settled) open.push_back(entries_[k].verdict);
  }
  return open;
}

void Ledger::tidy() {
  if (!needs_tidying_ || queue_.stream->is_capturing() || !needs_tidying_.exchange(false)) return;
  std::unique_lock lock(verdict_mutex());
  const Verdicts open = open_verdicts(fetched_);
  lock.unlock();
  if (!open.empty()) {
    fetch(queue_, open);
    queue_.attempt([&] { queue_.stream->flush(); });
  }
  lock.lock();
  review();
}

void Ledger::finish() {
  std::unique_lock lock(verdict_mutex());
  const Verdicts open = open_verdicts(0);
  lock.unlock();
  try {
    if (!open.empty()) fetch(queue_, open);
  } catch (const DeviceError&) {
    queue_.wait();
    throw;
  }
  queue_.wait();
  settle(open);
  throw_known();
}

void Ledger::request() {
  std::unique_lock lock(verdict_mutex());
  if (entries_.size() == fetched_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_request_ < request_period) return;
  last_request_ = now;
  needs_tidying_ = true;
  lock.unlock();
  tidy();
}

void Ledger::throw_known() {
  queue_.context->replay_errors().throw_known();
  const std::scoped_lock lock(verdict_mutex());
  review();
  std::erase_if(unseen_, [](const Unseen& each) { return each.finding->is_seen; });
  if (unseen_.empty()) return;
  unseen_.front().finding->is_seen = true;
  raise(*unseen_.front().finding);
}

void Ledger::review() {
  while (fetched_ < entries_.size() && entries_[fetched_].verdict->is_fetched) ++fetched_;
  for (; fetched_ > 0 && try_settle(entries_.front().verdict); --fetched_) {
    close(entries_.front());
    entries_.pop_front();
  }
}

void Ledger::close(Entry& entry) {
  const Verdict& verdict = *entry.verdict;
  if (verdict.finding && !verdict.finding->is_seen) {
    unseen_.push_back({verdict.finding, std::move(entry.outputs)});
    if (unseen_.size() > unseen_to_thin_) thin_out_unseen();
    return;
  }
  const auto lineage = verdict.lineage.lock();
  if (!lineage || !is_spent(verdict)) return;
  for (const Output& output : entry.outputs) {
    if (const auto marks = output.marks.lock()) marks->erase(output.range, lineage.get());
  }
}

void Ledger::thin_out_unseen() {
  std::unordered_set<const Finding*> known;
  std::vector<Unseen> kept;
  std::size_t orphans = 0;
  for (Unseen& each : unseen_) {
    if (kept.size() >= max_orphans) each.outputs.clear();
    const bool is_repeat = !known.insert(each.finding.get()).second && kept.size() >= max_orphans;
    const bool is_surplus = each.finding.use_count() == 1 && ++orphans > max_orphans;
    if (!each.finding->is_seen && !is_repeat && !is_surplus) kept.push_back(std::move(each));
  }
  unseen_ = std::move(kept);
  unseen_to_thin_ = 2 * unseen_.size() + max_orphans;
}

}  // namespace cltally::detail
