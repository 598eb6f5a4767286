// A few threads that run tasks in the order given. One thread cannot copy memory as fast as a bus moves it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace cltally::detail {

class Workers {
 public:
  /// Threads start as tasks come.
  explicit Workers(std::uint64_t most_threads) : most_threads_(most_threads) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Waits for the tasks that have begun, and drops the others.
  ~Workers();

  std::future<void> submit(std::function<void()> work);

 private:
  void serve();

  const std::uint64_t most_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace cltally::detail
