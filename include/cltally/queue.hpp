#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cltally/device.hpp"

namespace cltally {

namespace detail {
struct Access;
class QueueState;
}  // namespace detail

struct QueueOptions {
  /// A position in devices(), "gpu", "cpu", or part of a device's or platform's name. "cuda:0" is CUDA's
  /// first device, on which the functions that give OpenCL's objects give null.
  /// Empty means the variable CLTALLY_DEVICE, and failing that the best device.
  std::string device{};
  /// Automatic means the variable CLTALLY_PATH, and failing that the device's default.
  Path path = Path::automatic;
};

struct QueueUsage {
  /// The most scratch memory that one call took since the last trim(). Results are not scratch.
  std::uint64_t peak_scratch_bytes = 0;
  /// Device memory that the queue holds for reuse.
  std::uint64_t pooled_bytes = 0;
  std::uint64_t buffers_allocated = 0;
  /// Programs built from source, rather than found in a cache, for this context and device.
  std::uint64_t programs_compiled = 0;
};

/// Where calls run. It holds compiled kernels and scratch memory, so keep it between calls.
/// Copies share one queue, and any number of threads may use it.
class Queue {
 public:
  Queue() : Queue(QueueOptions{}) {}
  explicit Queue(const QueueOptions& options);
  /// Borrows and retains your queue, in-order or not.
  explicit Queue(cl_command_queue queue, Path path = Path::automatic);

  [[nodiscard]] cl_command_queue native() const noexcept;
  [[nodiscard]] cl_context context() const noexcept;
  [[nodiscard]] const Device& device() const noexcept;
  [[nodiscard]] Path path() const noexcept;
  [[nodiscard]] QueueUsage usage() const;

  /// Waits for everything enqueued so far. Then throws the earliest IndexError or OverflowError that neither
  /// a reader nor finish() has thrown yet.
  void finish() const;
  /// Only waits, and leaves such errors for later.
  void wait() const;
  /// Gives pooled memory back to the device.
  void trim() const;

 private:
  friend struct detail::Access;
  explicit Queue(std::shared_ptr<detail::QueueState> state) : state_(std::move(state)) {}
  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace cltally
