#include "launch/replay.hpp"

#include "launch/memory.hpp"

namespace cltally::detail {

std::shared_ptr<Memory> ReplayErrors::record(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (!record_) {
    const std::shared_ptr<std::byte> pinned = stream.pin(sizeof(Fault));
    record_ = std::make_shared<Memory>(Allocation{.handle = pinned, .bytes = sizeof(Fault)});
    fault_ = new (pinned.get()) Fault;
  }
  return record_;
}

void ReplayErrors::throw_known() {
  Fault* const fault = fault_;
  if (fault == nullptr) return;
  const std::scoped_lock lock(mutex_);
  // The device writes the kind last, and writes nothing while there is one.
  const volatile FaultKind& kind = fault->kind;
  if (kind == FaultKind::none) return;
  std::atomic_thread_fence(std::memory_order_acquire);
  const Fault found = *fault;
  std::atomic_thread_fence(std::memory_order_release);
  fault->kind = FaultKind::none;
  throw_if_any(found);
}

}  // namespace cltally::detail
