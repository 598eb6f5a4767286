// All that the library asks of a driver. Nothing above this folder knows which one it runs on, except where
// users hand in or take out a driver's own objects. Every function throws DeviceError if the driver fails.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/device_facts.hpp"
#include "cltally/error.hpp"

namespace cltally::detail {

/// Where a buffer's bytes lie, to tell whether two views overlap.
struct Location {
  /// The buffer that this one is part of, or null for host memory.
  const void* root = nullptr;
  /// From the start of the root, or a host address.
  std::uint64_t start = 0;
};

/// A buffer, which lives while this or a copy of it does.
struct Allocation {
  /// What a kernel is given for it.
  std::shared_ptr<void> handle;
  /// See Backend::context().
  const void* context = nullptr;
  std::uint64_t bytes = 0;
  /// The buffer that it is part of, or else itself, and where in that it starts.
  const void* whole = nullptr;
  std::uint64_t start = 0;
  /// The host memory that it was made over, if any. The driver may work on that or on a copy.
  void* host = nullptr;
  /// Whether that memory is not ours, and so may be freed while kernels use it.
  bool is_borrowed = false;
  bool kernels_may_read = true;
  bool kernels_may_write = true;
  bool host_may_read = true;
};

/// The end of a command.
class Signal {
 public:
  enum class State : std::uint8_t { running, done, failed };

  virtual ~Signal() = default;
  [[nodiscard]] virtual State state() const = 0;
  [[nodiscard]] virtual const void* context() const = 0;
  virtual void wait() const = 0;
  /// Leaves the core to others until the command ends, or `limit` has passed. It may return sooner.
  virtual void sleep_until_end(std::chrono::nanoseconds /*limit*/) const {}
  /// Makes sure that the command gets to the device, as it must before another stream waits for it.
  virtual void flush() const = 0;
};

using SignalPtr = std::shared_ptr<const Signal>;

/// A command's place among the others.
struct Order {
  std::span<const SignalPtr> after{};
  /// Without this the command returns null, which is faster.
  bool wants_signal = false;
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  /// The most work-items that the driver will run it with in a group.
  [[nodiscard]] virtual std::uint64_t max_group() const = 0;
};

/// A compiled program.
class Module {
 public:
  virtual ~Module() = default;
  /// A new one each time. It is for one thread at a time.
  [[nodiscard]] virtual std::unique_ptr<Kernel> kernel(const char* name) const = 0;
  /// The most local memory that one of its kernels takes.
  [[nodiscard]] virtual std::uint64_t local_bytes() const = 0;
  /// For Backend::load. Empty if the driver gives none.
  [[nodiscard]] virtual std::string binary() const = 0;
};

/// The values of a kernel's parameters, one after another with no padding.
struct KernelArguments {
  std::vector<std::byte> bytes;
  std::vector<std::uint32_t> sizes;
};

/// A queue of commands.
class Stream {
 public:
  virtual ~Stream() = default;
  [[nodiscard]] virtual bool is_in_order() const noexcept = 0;

  virtual SignalPtr launch(Kernel& kernel, const KernelArguments& arguments, std::uint64_t groups,
                           std::size_t group_size, Order order) = 0;
  /// Of the first `bytes`, a multiple of 4.
  virtual SignalPtr fill(const Allocation& buffer, std::uint32_t word, std::uint64_t bytes, Order order) = 0;
  /// Unless it gives a signal, it waits.
  virtual SignalPtr read(const Allocation& buffer, std::uint64_t first, std::uint64_t bytes, void* to,
                         Order order) = 0;
  /// Of the first `bytes`.
  virtual SignalPtr write(const Allocation& buffer, std::uint64_t bytes, const void* from) = 0;
  /// A command that does nothing.
  virtual SignalPtr mark(std::span<const SignalPtr> after) = 0;
  /// Later commands wait for all earlier ones, as they do anyway in order.
  virtual void barrier() = 0;
  virtual void flush() = 0;
  virtual void finish() = 0;

  /// Whether commands go into a graph, to be replayed later. Whatever would wait then throws UsageError.
  [[nodiscard]] virtual bool is_capturing() const { return false; }
  /// Throws that error, if they do.
  virtual void refuse_capture() const {}
  /// While capturing: keeps the object for as long as the graph can be replayed.
  virtual void keep_with_graph(const std::shared_ptr<const void>& /*object*/) {}

  /// Host memory that this stream transfers at full speed, and alongside kernels.
  virtual std::shared_ptr<std::byte> pin(std::uint64_t bytes) = 0;
};

/// The message is the compiler's log.
class BuildFailure : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// A device in one of its driver's contexts.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual const DeviceFacts& facts() const noexcept = 0;
  /// The same for backends that can share buffers and signals.
  [[nodiscard]] virtual const void* context() const noexcept = 0;
  /// What a binary depends on, besides its source and options.
  [[nodiscard]] virtual const std::string& identity() const noexcept = 0;

  /// Copies `data` if there is any.
  [[nodiscard]] virtual Allocation allocate(std::uint64_t bytes, const void* data) const = 0;
  [[nodiscard]] virtual Allocation over_host(std::uint64_t bytes, void* data, bool is_writable) const = 0;
  /// Throws BuildFailure if the source is at fault.
  [[nodiscard]] virtual std::shared_ptr<Module> compile(const std::string& source,
                                                        const std::string& options) const = 0;
  /// Null if the driver rejects the binary.
  [[nodiscard]] virtual std::shared_ptr<Module> load(const std::string& binary,
                                                     const std::string& options) const = 0;
  /// One that runs in order.
  [[nodiscard]] virtual std::unique_ptr<Stream> open_stream() const = 0;
};

/// For a destructor or an error path, which can do nothing about a driver that fails.
template <class Action>
void ignoring_failure(const Action& action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
    // A broken stream shows itself again at its next use.
  }
}

}  // namespace cltally::detail
