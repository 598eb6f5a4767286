#include "stream/workers.hpp"

#include <algorithm>
#include <system_error>

namespace cltally::detail {

struct Workers::Job {
  std::function<void(std::uint64_t)> work;
  std::uint64_t pieces = 0;
  std::uint64_t begun = 0;
  std::uint64_t ended = 0;
  std::exception_ptr failure;
  std::promise<void> done;
};

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::future<void> Workers::submit(std::uint64_t pieces, std::function<void(std::uint64_t)> work) {
  const auto job = std::make_shared<Job>();
  job->work = std::move(work);
  job->pieces = pieces;
  std::future<void> done = job->done.get_future();
  std::unique_lock lock(mutex_);
  jobs_.push_back(job);
  lock.unlock();
  changed_.notify_all();
  try {
    while (threads_.size() < std::min(most_threads_, pieces)) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // The system allows no more threads, so those that we have will do, or else this one.
    lock.lock();
    while (threads_.empty() && !jobs_.empty()) run_piece(lock);
  }
  return done;
}

void Workers::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    run_piece(lock);
  }
}

void Workers::run_piece(std::unique_lock<std::mutex>& lock) {
  const std::shared_ptr<Job> job = jobs_.front();
  const std::uint64_t piece = job->begun++;
  if (job->begun == job->pieces) jobs_.pop_front();
  lock.unlock();
  std::exception_ptr thrown;
  try {
    job->work(piece);
  } catch (...) {
    thrown = std::current_exception();
  }
  lock.lock();
  if (!job->failure) job->failure = thrown;
  if (++job->ended < job->pieces) return;
  job->failure ? job->done.set_exception(job->failure) : job->done.set_value();
}

}  // namespace cltally::detail
