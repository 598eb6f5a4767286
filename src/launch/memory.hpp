// One OpenCL buffer, ours or the user's.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "launch/context.hpp"

namespace cltally::detail {

class Pool;

/// What a pooled buffer holds between calls. All but the first let a call start without a fill.
enum class Contents : std::uint8_t {
  anything,
  /// All zeros: the kernels that use it put them back.
  zeros,
  /// Words stamped with the number of the use that wrote them, so old ones count as absent.
  stamped,
  /// Two halves: each use finds its own half zero and clears the other.
  alternating,
};

/// Where a buffer's bytes lie, to tell whether two views overlap.
struct Location {
  /// The buffer that this one is part of, or null for host memory.
  cl_mem root = nullptr;
  /// From the start of the root, or a host address.
  std::uint64_t start = 0;
};

class Memory {
 public:
  /// Copies `data` if there is any. Throws DeviceError if the device cannot hold so much.
  static std::unique_ptr<Memory> allocate(const Context& context, std::uint64_t bytes,
                                          const void* data = nullptr);
  static std::unique_ptr<Memory> over_host(const Context& context, std::uint64_t bytes, const void* data);
  explicit Memory(BufferHandle buffer);

  [[nodiscard]] cl_mem native() const noexcept { return buffer_.get(); }
  [[nodiscard]] cl_context context() const noexcept { return context_; }
  [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] Location location() const noexcept { return location_; }
  [[nodiscard]] bool kernels_may_read() const noexcept { return (flags_ & CL_MEM_WRITE_ONLY) == 0; }
  [[nodiscard]] bool kernels_may_write() const noexcept { return (flags_ & CL_MEM_READ_ONLY) == 0; }
  [[nodiscard]] bool host_may_read() const noexcept {
    return (flags_ & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0;
  }
  /// Whether it lies in host memory that is not ours, and so may be freed while kernels use it.
  [[nodiscard]] bool is_borrowed() const noexcept { return location_.root == nullptr && !owns_pages_; }

  void forbid_writes() noexcept { flags_ = CL_MEM_READ_ONLY; }

  /// Keeps it out of the pool for good: we no longer know who uses it, or what it holds.
  void retire() noexcept { pool_ = nullptr; }
  [[nodiscard]] bool belongs_to(const Pool& pool) const noexcept { return pool_ == &pool; }
  /// Numbers a use of the buffer, from 1.
  std::uint32_t next_use() noexcept { return ++uses_; }
  [[nodiscard]] std::uint32_t uses() const noexcept { return uses_; }

  /// Whether the next user relies on what the last one left in it.
  [[nodiscard]] bool carries_state() const noexcept { return contents_ != Contents::anything; }

  /// Notes a call that may still be using the buffer, or may yet fail.
  void add_user(const EventHandle& done);
  /// Forgets the calls that have ended, and retires the buffer if one of them failed.
  void review_users();
  /// For the next user, whose own event will stand for them.
  std::vector<EventHandle> take_users() noexcept { return std::exchange(users_, {}); }

 private:
  friend class Pool;

  BufferHandle buffer_;
  cl_context context_;
  std::uint64_t bytes_;
  cl_mem_flags flags_;
  Location location_;
  bool owns_pages_ = false;

  std::atomic<const Pool*> pool_ = nullptr;
  Contents contents_ = Contents::anything;
  std::uint32_t uses_ = 0;
  std::vector<EventHandle> users_;
};

}  // namespace cltally::detail
