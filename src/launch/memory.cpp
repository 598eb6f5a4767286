#include "launch/memory.hpp"

#include <algorithm>

namespace cltally::detail {
namespace {

void require_room(const Context& context, std::uint64_t bytes) {
  const DeviceFacts& facts = context.facts();
  if (bytes <= facts.max_allocation) return;
  throw DeviceError("an array of " + std::to_string(bytes) + " bytes does not fit in the memory of " +
                    facts.device.name + ", which allows " + std::to_string(facts.max_allocation) +
                    " in one buffer");
}

}  // namespace

std::unique_ptr<Memory> Memory::allocate(const Context& context, std::uint64_t bytes, const void* data) {
  require_room(context, bytes);
  // OpenCL has no empty buffers.
  if (bytes == 0) return allocate(context, 1);
  return std::make_unique<Memory>(context.backend().allocate(bytes, data));
}

std::unique_ptr<Memory> Memory::over_host(const Context& context, std::uint64_t bytes, const void* data,
                                          bool is_writable) {
  require_room(context, bytes);
  return std::make_unique<Memory>(context.backend().over_host(bytes, const_cast<void*>(data), is_writable));
}

Location Memory::location() const noexcept {
  if (buffer_.host != nullptr) return {nullptr, reinterpret_cast<std::uintptr_t>(buffer_.host)};
  return {buffer_.whole, buffer_.start};
}

bool Memory::is_aligned(std::uint64_t byte, std::uint64_t alignment) const noexcept {
  return (buffer_.start + byte) % alignment == 0 && (location().start + byte) % alignment == 0;
}

void Memory::share(Context& context) {
  retire();
  if (!is_shared_.exchange(true)) context.share_marks(buffer_.whole, marks_);
}

void Memory::add_user(const SignalPtr& done) {
  review_users();
  users_.push_back(done);
}

void Memory::review_users() {
  std::erase_if(users_, [this](const SignalPtr& signal) {
    const Signal::State state = state_of(*signal);
    if (state == Signal::State::failed) retire();
    return state != Signal::State::running;
  });
}

void keep_until(const SignalPtr& done, std::shared_ptr<void> memory) {
  const auto is_over = [](const SignalPtr& signal) {
    return !signal || state_of(*signal) != Signal::State::running;
  };
  if (is_over(done)) return;
  // Never destroyed, because releasing a driver's object from a static destructor crashes some drivers.
  static auto* const kept = new std::vector<std::pair<SignalPtr, std::shared_ptr<void>>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::erase_if(*kept, [&](const auto& each) { return is_over(each.first); });
  kept->emplace_back(done, std::move(memory));
}

Signal::State state_of(const Signal& signal) noexcept {
  Signal::State state = Signal::State::failed;
  ignoring_failure([&] { state = signal.state(); });
  return state;
}

}  // namespace cltally::detail
