#include "stream/staging.hpp"

#include <utility>

namespace cltally::detail {

AnyArray Slot::view(const Queue& queue, Type type, std::uint64_t first_byte, std::uint64_t size) const {
  return Access::make<AnyArray>(queue, device_, type, device_->bytes() / type.size())
      .slice(first_byte / type.size(), size);
}

SignalPtr Slot::upload(std::uint64_t bytes) const {
  SignalPtr done = transfers_.write(device_->allocation(), bytes, host());
  transfers_.flush();
  return done;
}

SignalPtr Slot::download(std::uint64_t bytes, void* destination) const {
  SignalPtr done = transfers_.read(device_->allocation(), 0, bytes, destination, {.wants_signal = true});
  transfers_.flush();
  return done;
}

std::shared_ptr<Staging> Staging::take(const Queue& queue, std::uint64_t slot_bytes) {
  QueueState& state = *Access::state(queue);
  std::unique_lock lock(state.mutex);
  std::shared_ptr<Staging> kept = std::exchange(state.staging, nullptr);
  lock.unlock();
  return kept && kept->slot_bytes_ >= slot_bytes ? kept
                                                 : std::make_shared<Staging>(state.context, slot_bytes);
}

void Staging::give_back(const Queue& queue, std::shared_ptr<Staging> staging) {
  QueueState& state = *Access::state(queue);
  const std::scoped_lock lock(state.mutex);
  state.staging.swap(staging);
}

const Slot& Staging::slot(Direction direction, std::size_t number) {
  Lane& lane = direction == Direction::in ? in_ : out_;
  if (!lane.transfers) lane.transfers = context_->backend().open_stream();
  while (lane.slots.size() <= number) lane.slots.emplace_back(*context_, *lane.transfers, slot_bytes_);
  return lane.slots[number];
}

void Staging::finish() noexcept {
  for (const Lane* lane : {&in_, &out_}) {
    if (lane->transfers) ignoring_failure([&] { lane->transfers->finish(); });
  }
}

}  // namespace cltally::detail
