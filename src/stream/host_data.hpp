// The library's side of HostInput, HostOutput and Chunk.
#pragma once

#include <exception>
#include <vector>

#include "cltally/host_data.hpp"
#include "launch/queue_state.hpp"

namespace cltally::detail {

struct HostAccess {
  /// Null where there is a function instead.
  static const std::byte* data(const HostInput& input) { return static_cast<const std::byte*>(input.data_); }
  static std::byte* data(const HostOutput& output) { return static_cast<std::byte*>(output.data_); }
  static void read(const HostInput& input, std::uint64_t first, std::uint64_t count, void* destination);
  static const HostOutput::Writer& writer(const HostOutput& output) { return output.writer_; }
};

Type chunk_type(const Chunk& chunk);
std::uint64_t chunk_size(const Chunk& chunk);
/// An input of the same type and size, for checks that look at no element.
AnyInput stand_in(const Chunk& chunk);

/// Whether the queue's kernels work on host memory where it lies.
bool shares_host_memory(const Queue& queue);
bool is_usable_in_place(const Queue& queue, Type type, const void* data);

/// The size of the chunks in which host data passes through the device.
std::uint64_t stream_bytes(const Queue& queue);
std::uint64_t stream_threads(const Queue& queue);

/// Whether the inputs are better given to the device whole: they are short, or it reads them in place.
bool suits_one_call(const Queue& queue, const std::vector<HostInput>& inputs);
AnyArray whole(const Queue& queue, const HostInput& input);
void write_whole(const AnyArray& array, const HostOutput& out);

/// Throws UsageError if `out` overlaps `values` without being the very same elements.
void require_apart_or_same(const HostInput& values, const HostOutput& out);

inline void wait_for(const WaitList& events) {
  for (const Event& event : events) event.wait();
}

inline AnyArray awaited(AnyArray array) {
  array.wait();
  return array;
}

/// Kernels may be using the caller's memory, so an exception waits for them before it leaves.
class FinishOnError {
 public:
  explicit FinishOnError(const Queue& queue) : queue_(queue) {}
  FinishOnError(const FinishOnError&) = delete;
  FinishOnError& operator=(const FinishOnError&) = delete;
  ~FinishOnError() {
    if (std::uncaught_exceptions() > exceptions_)
      ignoring_failure([&] { Access::state(queue_)->stream->finish(); });
  }

 private:
  const Queue& queue_;
  const int exceptions_ = std::uncaught_exceptions();
};

}  // namespace cltally::detail
