#include "launch/background.hpp"

#include <mutex>
#include <thread>
#include <vector>

#include "backend/backend.hpp"

namespace cltally::detail {
namespace {

struct Threads {
  std::mutex mutex;
  std::vector<std::thread> running;
};

Threads& threads() {
  // Never destroyed, because a static object may hold a context.
  static auto* const all = new Threads;
  return *all;
}

/// A thread's own objects are destroyed before any static one.
struct FinishesBackground {
  ~FinishesBackground() { finish_background(); }
};

}  // namespace

void run_in_background(std::function<void()> work) {
  thread_local const FinishesBackground at_the_end;
  const std::scoped_lock lock(threads().mutex);
  threads().running.emplace_back(std::move(work));
}

void finish_background() noexcept {
  ignoring_failure([] {
    const std::scoped_lock lock(threads().mutex);
    for (std::vector<std::thread>& running = threads().running; !running.empty(); running.pop_back())
      running.back().join();
  });
}

}  // namespace cltally::detail
