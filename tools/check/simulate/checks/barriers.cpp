#include "check/simulate/checks/barriers.hpp"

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
  const auto deed_of = [&](const Queue& queue) {
    Deed deed{launch_.who(queue.items.front()), Mode::read, quote(*queue.barrier, ""), {}};
    for (const llvm::CallInst* call : llvm::reverse(queue.calls)) deed.calls.push_back(quote(*call, ""));
    return deed;
  };
  Finding& finding =
      launch_.report(fmt::format("barrier {}", line_of(first.place())), nullptr, absent.front(), [&] {
        Divergence fault{launch_.group,
                         deed_of(first),
                         launch_.who(absent.front()),
                         first.items.size(),
                         first.items.size() + absent.size(),
                         {}};
        for (const Queue& other : llvm::drop_begin(queues_)) {
          fault.elsewhere.push_back(
              {launch_.who(other.items.front()), Mode::read, quote(other.place(), ""), {}});
        }
        return describe(fault);
      });
  include_work_item(finding, launch_.global_id(absent.back()));
}

void Barriers::report_misused_copy(const llvm::Instruction& copy, bool never_awaited) const {
  if (diverged_) return;
  launch_.report(fmt::format("copy {}", line_of(copy)), nullptr, launch_.items.front().serial, [&] {
    return describe(MisusedCopy{quote(copy, ""), never_awaited});
  });
}

}  // namespace cltally::check
