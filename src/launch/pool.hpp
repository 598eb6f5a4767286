// Buffers kept for reuse on one queue: a new buffer's first use costs several times a small call.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "launch/memory.hpp"

namespace cltally::detail {

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(std::shared_ptr<Context> context, bool in_order) : context_(std::move(context)), in_order_(in_order) {}

  /// The buffer returns to the pool with its last owner. A new one has uses() == 0 and holds anything.
  /// On an out-of-order queue the caller waits for its users.
  std::shared_ptr<Memory> take(std::uint64_t bytes, Contents contents);
  void trim();

  [[nodiscard]] std::uint64_t idle_bytes() const;
  [[nodiscard]] std::uint64_t buffers_allocated() const noexcept { return buffers_allocated_; }

 private:
  std::unique_ptr<Memory> reuse(std::uint64_t bytes, Contents contents);
  std::unique_ptr<Memory> allocate(std::uint64_t bytes, Contents contents);
  void give_back(std::unique_ptr<Memory> memory);

  std::shared_ptr<Context> context_;
  bool in_order_;
  mutable std::mutex mutex_;
  /// The most recently used comes last.
  std::vector<std::unique_ptr<Memory>> idle_;
  std::uint64_t idle_bytes_ = 0;
  std::atomic<std::uint64_t> buffers_allocated_ = 0;
};

}  // namespace cltally::detail
