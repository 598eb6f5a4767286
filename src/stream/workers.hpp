// A few threads that run jobs in the order given. One thread cannot copy memory as fast as a bus moves it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace cltally::detail {

class Workers {
 public:
  /// Threads start as jobs come.
  explicit Workers(std::uint64_t most_threads) : most_threads_(most_threads) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Waits for the pieces that have begun, and drops the others.
  ~Workers();

  /// Has the threads call `work` for each piece, from 0. There is at least one. The future is ready once all
  /// are done, and holds the first exception if there was any.
  std::future<void> submit(std::uint64_t pieces, std::function<void(std::uint64_t piece)> work);

 private:
  struct Job;

  void serve();
  /// There must be a job. Lets go of the lock meanwhile.
  void run_piece(std::unique_lock<std::mutex>& lock);

  const std::uint64_t most_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// Those with pieces that have not begun.
  std::deque<std::shared_ptr<Job>> jobs_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace cltally::detail
