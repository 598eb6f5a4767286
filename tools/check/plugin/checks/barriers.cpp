#include "check/plugin/checks/barriers.hpp"

#include <fmt/core.h>

namespace cltally::check {

void Barriers::arrive(const Item& item, const llvm::Instruction& barrier) {
  auto queue =
      llvm::find_if(queues_, [&](const Queue& q) { return q.barrier == &barrier && q.calls == item.calls; });
  if (queue == queues_.end()) queue = queues_.insert(queue, {&barrier, item.calls, {}});
  queue->items.push_back(item.serial);
}

void Barriers::release() {
  if (!diverged_ && !queues_.empty() && queues_.front().items.size() != launch_.group_size) {
    // The barrier that some skipped comes before the one at which they wait instead.
    llvm::stable_sort(queues_,
                      [](const Queue& a, const Queue& b) { return line_of(a.place()) < line_of(b.place()); });
    std::vector<std::uint32_t> absent;
    for (const Item& item : launch_.items) {
      if (item.simulated != nullptr && !llvm::is_contained(queues_.front().items, item.serial)) {
        absent.push_back(item.serial);
      }
    }
    diverged_ = !absent.empty();  // The last work-group may just be smaller.
    if (diverged_) report(absent);
  }
  queues_.clear();
}

void Barriers::report(const std::vector<std::uint32_t>& absent) const {
  const Queue& first = queues_.front();
  const auto describe = [&](Finding& finding) {
    finding.summary = fmt::format(
        "only {} of the {} work-items of work-group {} reach this barrier; {} does not", first.items.size(),
        first.items.size() + absent.size(), launch_.group, launch_.who(absent.front()));
    finding.excerpts = {quote(*first.barrier, launch_.who(first.items.front()) + " waits here")};
    if (!first.calls.empty()) finding.excerpts.push_back(quote(first.place(), "in this call"));
    for (const Queue& other : llvm::drop_begin(queues_)) {
      finding.excerpts.push_back(
          quote(other.place(), launch_.who(other.items.front()) + " waits here instead"));
    }
    finding.why =
        "Every work-item of a work-group must reach the same barrier, equally often. Otherwise a device may "
        "hang, or let them through too early.";
    finding.fix =
        "Move the barrier out of any branch or loop that depends on the work-item, and replace an early "
        "return "
        "with an if around the work.";
  };
  Finding& finding = launch_.report(Kind::barrier_divergence, std::to_string(line_of(first.place())), nullptr,
                                    absent.front(), describe);
  include_work_item(finding, launch_.global_id(absent.back()));
}

void Barriers::report_misused_copy(const llvm::Instruction& copy, bool never_awaited) const {
  if (diverged_) return;
  const auto describe = [&](Finding& finding) {
    finding.summary = never_awaited ? "the kernel ends without waiting for an asynchronous copy"
                                    : "the work-items of a work-group disagree about an asynchronous copy";
    finding.excerpts = {quote(copy, "the copy starts here")};
    finding.why =
        "The whole work-group makes such a copy together, and it is done only after wait_group_events.";
    finding.fix =
        "Start the copy with the same arguments in every work-item, and have each wait for its event.";
  };
  launch_.report(Kind::barrier_divergence, fmt::format("copy {}", line_of(copy)), nullptr,
                 launch_.items.front().serial, describe);
}

}  // namespace cltally::check
