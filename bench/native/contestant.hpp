// What a native contestant implements. exports.cpp gives it a C interface and the timing loop.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "task.hpp"

namespace bench {

/// A byte that fills an output with huge numbers, which no task's result holds.
constexpr unsigned char poison_byte = 0x7e;

/// A task with its inputs on the device and its outputs allocated.
class Trial {
 public:
  virtual ~Trial() = default;

  /// One whole call, which need not have finished on return.
  virtual void call() = 0;
  virtual void wait() = 0;
  /// Overwrites the outputs, so that a call that writes nothing cannot pass.
  virtual void poison() = 0;
  /// Copies the last result to the host and returns its length. `out` has room for the longest possible.
  /// Whole integer sums, bins' counts and positions are int64; everything else has the task's type.
  /// Parallel arrays, and the sides of a partition, follow one another.
  virtual std::uint64_t fetch(void* out) = 0;
  /// Negative if unknown.
  [[nodiscard]] virtual std::int64_t scratch_bytes() const { return -1; }
};

class Contestant {
 public:
  virtual ~Contestant() = default;

  /// Lines of `key=value`.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// Throws if an earlier failure has left the device unusable.
  virtual void probe() = 0;
  virtual std::unique_ptr<Trial> prepare(const Task& task) = 0;
};

/// Each library defines this. `device` is a cltally device name for cltally; its OpenCL peers get the
/// `handle` from its description instead, so that they run on the very same device.
std::unique_ptr<Contestant> open_contestant(const std::string& device, const std::string& path);

}  // namespace bench
