// What stands behind a Queue and an Event.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/pool.hpp"

namespace cltally::detail {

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

  const std::shared_ptr<Context> context;
  const QueueHandle handle;
  const Path path;
  const bool owned;
  const bool in_order;
  const std::shared_ptr<Pool> pool;
  /// The variable CLTALLY_TUNING as it was when the queue was made.
  const std::string tuning_overrides;
  std::atomic<std::uint64_t> peak_scratch_bytes = 0;

  /// Held while a call enqueues. It guards the members below.
  std::mutex mutex;
  std::shared_ptr<const Tuning> tuning;
  std::unordered_map<std::string, Kernels> programs;
};

class EventState {
 public:
  EventState(EventHandle event, std::weak_ptr<QueueState> origin)
      : handle(std::move(event)), queue(std::move(origin)) {}

  const EventHandle handle;
  /// Empty for the user's events.
  const std::weak_ptr<QueueState> queue;
};

}  // namespace cltally::detail
