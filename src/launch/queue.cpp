#include "cltally/queue.hpp"

#include <cstring>

#include "core/support.hpp"
#include "launch/codegen/program.hpp"
#include "launch/driver_checks.hpp"
#include "launch/interrupt.hpp"
#include "launch/queue_state.hpp"

namespace cltally {
namespace detail {

QueueState::QueueState(std::unique_ptr<Stream> commands, std::shared_ptr<Context> shared, Path wanted,
                       bool is_owned, Lender lender)
    : context(std::move(shared)),
      stream(std::move(commands)),
      path(choose_path(context->facts().device, wanted)),
      owned(is_owned),
      in_order(stream->is_in_order()),
      pool(std::make_shared<Pool>(context, in_order, std::move(lender))),
      tuning_overrides(environment("CLTALLY_TUNING")) {}

QueueState::~QueueState() {
  // Nobody else can wait for our own queue, and a driver still at work may crash when the process ends.
  ignoring_failure([&] { owned ? stream->finish() : stream->flush(); });
}

Kernel& QueueState::kernel(const Program& program, const char* name, std::unique_lock<std::mutex>& lock) {
  auto found = programs_.find(program.key());
  if (found == programs_.end()) {
    lock.unlock();
    std::shared_ptr<Module> module;
    try {
      module = program.build(*context, path);
    } catch (...) {
      lock.lock();
      throw;
    }
    lock.lock();
    if (programs_.size() >= max_cached_programs) programs_.clear();
    found = programs_.try_emplace(program.key(), Built{std::move(module), {}}).first;
  }
  Built& built = found->second;
  for (const auto& [known, made] : built.kernels) {
    if (known == name) return *made;
  }
  require_within_mask(context->facts(), *built.module, name, program.shape().group);
  return *built.kernels.emplace_back(name, built.module->kernel(name)).second;
}

void QueueState::read(const Memory& memory, const Event& event, std::uint64_t first, std::uint64_t bytes,
                      void* to, std::vector<SignalPtr> after) {
  if (const auto& state = Access::state(event)) {
    // The call may have run on another queue than the one that the array was made with.
    if (state->queue.lock().get() != this) state->flush();
    after.push_back(state->signal);
  }
  // Up to here, a second copy costs less than a second round trip to the device.
  constexpr std::uint64_t most_staged_bytes = 1U << 14U;
  attempt([&] {
    if (has_interrupt_check() && bytes <= most_staged_bytes) {
      const auto staged = std::make_shared<std::vector<std::byte>>(bytes);
      const SignalPtr done = stream->read(memory.allocation(), first, bytes, staged->data(), {after, true});
      try {
        watch(*done);
        done->wait();
      } catch (...) {
        keep_until(done, staged);
        throw;
      }
      std::memcpy(to, staged->data(), bytes);
      return;
    }
    // The memory's own home must outlast its commands anyway, so this read may be left behind too.
    const auto* home = static_cast<const std::byte*>(memory.allocation().host);
    if (has_interrupt_check() && home != nullptr && home + first == to) {
      const SignalPtr done = stream->read(memory.allocation(), first, bytes, to, {after, true});
      watch(*done);
      done->wait();
      return;
    }
    // On a queue that keeps its order, the read also waits for whatever was enqueued since.
    if (in_order) watch(*stream);
    for (const SignalPtr& signal : after) watch(*signal);
    stream->read(memory.allocation(), first, bytes, to, {after});
  });
}

void QueueState::wait() {
  attempt([&] {
    watch(*stream);
    stream->finish();
  });
}

void EventState::flush() const {
  const auto origin = queue.lock();
  origin ? origin->stream->flush() : signal->flush();
}

}  // namespace detail

void Event::wait() const {
  if (!state_) return;
  const auto wait = [&] {
    detail::watch(*state_->signal);
    state_->signal->wait();
  };
  const auto queue = state_->queue.lock();
  queue ? queue->attempt(wait) : wait();
}

const Device& Queue::device() const noexcept { return state_->context->facts().device; }
Path Queue::path() const noexcept { return state_->path; }

QueueUsage Queue::usage() const {
  return {.peak_scratch_bytes = state_->peak_scratch_bytes,
          .pooled_bytes = state_->pool->idle_bytes(),
          .buffers_allocated = state_->pool->buffers_allocated(),
          .programs_compiled = state_->context->programs_compiled()};
}

void Queue::finish() const { state_->ledger.finish(); }

void Queue::wait() const { state_->wait(); }

void Queue::trim() const {
  const std::scoped_lock lock(state_->mutex);
  state_->staging.reset();
  state_->pool->trim();
  state_->peak_scratch_bytes = 0;
}

}  // namespace cltally
