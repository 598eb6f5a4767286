// What stands behind a Queue and an Event.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "launch/context.hpp"
#include "launch/pool.hpp"

namespace cltally::detail {

class Staging;
struct Tuning;

/// A built program and the kernels taken from it so far. Kernels hold their arguments, so each queue has
/// its own.
class Kernels {
 public:
  explicit Kernels(ProgramHandle program) : program_(std::move(program)) {}
  cl_kernel named(const char* name);

 private:
  ProgramHandle program_;
  std::vector<std::pair<std::string, KernelHandle>> kernels_;
};

class QueueState {
 public:
  QueueState(QueueHandle queue, std::shared_ptr<Context> shared, Path wanted, bool is_owned);
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState();

  /// As check(), for a function that enqueues or waits. After a failure no pooled buffer is trusted: kernels
  /// may have stopped halfway, or the device may be short of memory.
  void check_work(cl_int status, const char* function);

  const std::shared_ptr<Context> context;
  const QueueHandle handle;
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

  /// Held while a call enqueues. It guards the members below.
  std::mutex mutex;
  std::shared_ptr<const Tuning> tuning;
  std::unordered_map<std::string, Kernels> programs;
  /// What the last stream of host data used, kept for the next.
  std::shared_ptr<Staging> staging;
};

class EventState {
 public:
  EventState(EventHandle event, std::weak_ptr<QueueState> origin)
      : handle(std::move(event)), queue(std::move(origin)) {}

  /// Whether its command has ended with its work undone.
  [[nodiscard]] bool has_failed() const;

  const EventHandle handle;
  /// Empty for the user's events.
  const std::weak_ptr<QueueState> queue;
};

}  // namespace cltally::detail
