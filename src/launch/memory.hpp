// One buffer, ours or the user's.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "launch/context.hpp"
#include "launch/marks.hpp"

namespace cltally::detail {

class Pool;

/// What a pooled buffer holds between calls. All but the first let a call start without a fill.
enum class Contents : std::uint8_t {
  anything,
  /// A small result or none, and behind it an overflow record that is clear.
  record,
  /// All zeros: the kernels that use it put them back.
  zeros,
  /// Its size in 64-bit words, and then words stamped with the launch that wrote them. See
  /// kernels/collectives/stamp.cl.
  stamped,
};

class Memory {
 public:
  /// Copies `data` if there is any. Throws DeviceError if the device cannot hold so much.
  static std::unique_ptr<Memory> allocate(const Context& context, std::uint64_t bytes,
                                          const void* data = nullptr);
  static std::unique_ptr<Memory> over_host(const Context& context, std::uint64_t bytes, const void* data,
                                           bool is_writable = false);
  /// `shared` are the marks of a user's buffer.
  explicit Memory(Allocation buffer, const std::shared_ptr<Marks>& shared = nullptr)
      : buffer_(std::move(buffer)),
        marks_(shared ? shared : std::make_shared<Marks>()),
        is_shared_(shared != nullptr) {}

  [[nodiscard]] const Allocation& allocation() const noexcept { return buffer_; }
  [[nodiscard]] std::uint64_t bytes() const noexcept { return buffer_.bytes; }
  [[nodiscard]] Location location() const noexcept;
  /// Whether a kernel finds that byte at a multiple of `alignment`, in host memory or in a driver's copy of
  /// it.
  [[nodiscard]] bool is_aligned(std::uint64_t byte, std::uint64_t alignment) const noexcept;
  [[nodiscard]] bool kernels_may_read() const noexcept { return buffer_.kernels_may_read; }
  [[nodiscard]] bool kernels_may_write() const noexcept { return buffer_.kernels_may_write; }
  [[nodiscard]] bool host_may_read() const noexcept { return buffer_.host_may_read; }
  [[nodiscard]] bool is_borrowed() const noexcept { return buffer_.is_borrowed; }

  void forbid_writes() noexcept { buffer_.kernels_may_write = false; }

  /// Those of the whole buffer that this is a part of.
  [[nodiscard]] const std::shared_ptr<Marks>& marks() const noexcept { return marks_; }
  /// Whether the user has the buffer too, so that it may outlive this object.
  [[nodiscard]] bool is_shared() const noexcept { return is_shared_; }
  /// Call before the user gets the buffer.
  void share(Context& context);

  /// Keeps it out of the pool for good: we no longer know who uses it, or what it holds.
  void retire() noexcept { pool_ = nullptr; }
  [[nodiscard]] bool belongs_to(const Pool& pool) const noexcept { return pool_ == &pool; }
  /// Whether it is new, and must be filled with zeros to hold what its Contents promise. It says so once.
  bool take_need_of_clearing() noexcept { return std::exchange(needs_clearing_, false); }
  /// The pool whose lender gave it, if any. It may be reused at once on that pool's stream when it is freed.
  [[nodiscard]] const Pool* lent_to() const noexcept { return lent_to_; }
  /// Whether that lender keeps it for the graph in which it was taken.
  [[nodiscard]] bool is_reserved_for_graph() const noexcept { return is_reserved_for_graph_; }

  /// Whether the next user relies on the last one having run to its end.
  [[nodiscard]] bool carries_state() const noexcept { return contents_ > Contents::record; }

  /// Notes a command that may still be using the buffer, or may yet fail.
  void add_user(const SignalPtr& done);
  /// Forgets the commands that have ended, and retires the buffer if one of them failed.
  void review_users();
  /// For the next user, whose own signal will stand for them.
  std::vector<SignalPtr> take_users() noexcept { return std::exchange(users_, {}); }

 private:
  friend class Pool;

  Allocation buffer_;
  std::shared_ptr<Marks> marks_;
  std::atomic<bool> is_shared_;

  std::atomic<const Pool*> pool_ = nullptr;
  Contents contents_ = Contents::anything;
  bool needs_clearing_ = false;
  const Pool* lent_to_ = nullptr;
  bool is_reserved_for_graph_ = false;
  std::vector<SignalPtr> users_;
};

using Buffer = std::shared_ptr<Memory>;

/// A read cannot be called off, so the host memory that it fills must outlast it.
void keep_until(const SignalPtr& done, std::shared_ptr<void> memory);

/// A driver that cannot say counts as a failure.
Signal::State state_of(const Signal& signal) noexcept;

}  // namespace cltally::detail
