// What Boost.Compute's jobs share: typed buffers, and a trial with one input and one output.
#pragma once

#include <boost/compute/core.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

#include "contestant.hpp"

namespace bench {

namespace compute = boost::compute;

template <class T>
class BoostArray {
 public:
  BoostArray(const compute::command_queue& queue, std::uint64_t size, const void* host = nullptr)
      : queue_(queue), size_(size), buffer_(queue.get_context(), size * sizeof(T)) {
    if (host != nullptr) queue_.enqueue_write_buffer(buffer_, 0, buffer_.size(), host);
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] auto begin() const { return compute::make_buffer_iterator<T>(buffer_, 0); }
  [[nodiscard]] auto end() const { return compute::make_buffer_iterator<T>(buffer_, size_); }

  void poison() {
    const std::string pattern(sizeof(T), static_cast<char>(poison_byte));
    queue_.enqueue_fill_buffer(buffer_, pattern.data(), pattern.size(), 0, buffer_.size());
  }

  /// Reads `length` elements to position `at` of `out`.
  std::uint64_t read(void* out, std::uint64_t length, std::uint64_t at = 0) {
    if (length > 0) queue_.enqueue_read_buffer(buffer_, 0, length * sizeof(T), static_cast<T*>(out) + at);
    return length;
  }

 private:
  compute::command_queue queue_;
  std::uint64_t size_;
  compute::buffer buffer_;
};

template <class T>
class BoostTrial : public Trial {
 public:
  BoostTrial(const compute::command_queue& queue, const void* host, std::uint64_t size, std::uint64_t room)
      : queue_(queue), in_(queue, size, host), out_(queue, room), length_(room) {}

  void wait() override { queue_.finish(); }
  void poison() override { out_.poison(); }
  std::uint64_t fetch(void* out) override { return out_.read(out, length_); }

 protected:
  compute::command_queue queue_;
  BoostArray<T> in_;
  BoostArray<T> out_;
  /// How much of the output the last call wrote.
  std::uint64_t length_;
};

}  // namespace bench
