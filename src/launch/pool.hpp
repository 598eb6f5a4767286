// Buffers kept for reuse on one queue: a new buffer's first use costs several times a small call.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cltally/type.hpp"
#include "launch/memory.hpp"

namespace cltally::detail {

/// The user's allocator. See CudaAllocator.
struct Lender {
  std::function<Allocation(Type type, std::uint64_t size, bool is_kept)> lend{};
  bool serves_graphs = false;
};

enum class Purpose : std::uint8_t { array, pool, graph };

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(std::shared_ptr<Context> context, bool in_order, Lender lender)
      : context_(std::move(context)), in_order_(in_order), lender_(std::move(lender)) {}

  [[nodiscard]] bool has_lender() const noexcept { return static_cast<bool>(lender_.lend); }

  /// The buffer returns to the pool with its last owner. On an out-of-order queue the caller waits for its
  /// users.
  std::shared_ptr<Memory> take(std::uint64_t bytes, Contents contents);
  /// A new buffer, which does not return to the pool: a user's array, or anything that a graph will use.
  std::unique_ptr<Memory> make(Type type, std::uint64_t size, Contents contents, Purpose purpose);
  void trim();

  [[nodiscard]] std::uint64_t idle_bytes() const;
  [[nodiscard]] std::uint64_t buffers_allocated() const noexcept { return buffers_allocated_; }

 private:
  std::unique_ptr<Memory> reuse(std::uint64_t bytes, Contents contents);
  std::unique_ptr<Memory> allocate(std::uint64_t bytes, Contents contents);
  [[nodiscard]] std::uint64_t room() const noexcept;
  [[nodiscard]] bool keeps(std::uint64_t bytes, Contents contents) const noexcept;
  void give_back(std::unique_ptr<Memory> memory);

  std::shared_ptr<Context> context_;
  bool in_order_;
  Lender lender_;
  mutable std::mutex mutex_;
  /// The most recently used comes last.
  std::vector<std::unique_ptr<Memory>> idle_;
  std::uint64_t idle_bytes_ = 0;
  std::atomic<std::uint64_t> buffers_allocated_ = 0;
};

}  // namespace cltally::detail
