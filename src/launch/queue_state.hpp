// What stands behind a Queue and an Event.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/access.hpp"
#include "launch/pool.hpp"
#include "launch/verdict.hpp"

namespace cltally::detail {

class Program;
class Staging;
struct Tuning;

class QueueState {
 public:
  QueueState(std::unique_ptr<Stream> commands, std::shared_ptr<Context> shared, Path wanted, bool is_owned,
             Lender lender = {});
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState();

  /// Runs something that enqueues or waits. After a failure no pooled buffer is trusted: kernels may have
  /// stopped halfway, or the device may be short of memory.
  template <class Work>
  auto attempt(const Work& work) {
    try {
      return work();
    } catch (const DeviceError&) {
      may_be_cancelled = true;
      pool->trim();
      throw;
    }
  }

  /// A program's kernel, which is good while `lock` holds `mutex`. That is let go during a compilation.
  Kernel& kernel(const Program& program, const char* name, std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool has_built(const std::string& program_key) const {
    return programs_.contains(program_key);
  }
  /// For all that is enqueued.
  void wait();
  /// Waits for `event` and `after`, and reads. If it is interrupted, nothing writes to `to` later.
  void read(const Memory& memory, const Event& event, std::uint64_t first, std::uint64_t bytes, void* to,
            std::vector<SignalPtr> after = {});

  const std::shared_ptr<Context> context;
  const std::unique_ptr<Stream> stream;
  const Path path;
  const bool owned;
  const bool in_order;
  const std::shared_ptr<Pool> pool;
  /// The variable CLTALLY_TUNING as it was when the queue was made.
  const std::string tuning_overrides;
  std::atomic<std::uint64_t> peak_scratch_bytes = 0;
  /// Whether a command has failed, or may wait for an event from outside, whose failure would cancel it and
  /// those behind it. Until then, calls save the time of asking how earlier ones ended.
  std::atomic<bool> may_be_cancelled = !owned;
  Ledger ledger{*this};

  /// Held while a call enqueues. It guards the members below.
  std::mutex mutex;
  /// The device's, as far as the path's kernels can use it. The first call sets both.
  std::optional<DeviceFacts> facts;
  std::shared_ptr<const Tuning> tuning;
  /// What the last stream of host data used, kept for the next.
  std::shared_ptr<Staging> staging;

 private:
  /// Kernels hold their arguments, so each queue has its own.
  struct Built {
    std::shared_ptr<Module> module;
    std::vector<std::pair<std::string, std::unique_ptr<Kernel>>> kernels;
  };

  std::unordered_map<std::string, Built> programs_;
};

class EventState {
 public:
  EventState(SignalPtr end, std::weak_ptr<QueueState> origin)
      : signal(std::move(end)), queue(std::move(origin)) {}

  /// Whether its command has ended with its work undone.
  [[nodiscard]] bool has_failed() const { return signal->state() == Signal::State::failed; }
  /// Another queue may wait for an event only once its own queue is flushed.
  void flush() const;

  const SignalPtr signal;
  /// Empty for the user's events.
  const std::weak_ptr<QueueState> queue;
};

}  // namespace cltally::detail
