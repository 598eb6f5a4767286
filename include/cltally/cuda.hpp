// Calls on your CUDA stream and your device memory. Nothing of CUDA is needed to build with this.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "cltally/array.hpp"

/// What cudaStream_t and CUstream point to.
struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace cltally {

/// Where a queue gets its results and scratch memory, such as a framework's caching allocator.
struct CudaAllocator {
  /// Device memory for `size` elements, at a multiple of 256 bytes, for use on the queue's stream. The last
  /// copy of the pointer may go while kernels are enqueued, so reuse the memory only in that stream's order.
  /// `is_kept` says that it is scratch memory which the queue may keep for later calls.
  std::function<std::shared_ptr<void>(Type type, std::uint64_t size, bool is_kept)> allocate{};
  /// Whether memory that it gives while a graph is captured stays reserved for that graph, as PyTorch's does.
  bool serves_graphs = false;
};

struct CudaOptions {
  /// The device whose primary context the stream is in. A default stream needs it to mean another device
  /// than the thread's current one.
  std::optional<unsigned> device{};
  Path path = Path::automatic;
  CudaAllocator allocator{};
};

/// A queue that borrows your stream, which must outlast it and its arrays.
[[nodiscard]] Queue cuda_queue(CUstream_st* stream, const CudaOptions& options = {});

/// Views your device memory. Keep that until the calls that use it are done, or free it in the stream's
/// order.
[[nodiscard]] AnyArray cuda_array(const Queue& queue, Type type, void* pointer, std::uint64_t size);
/// The same, and shares its ownership.
[[nodiscard]] AnyArray cuda_array(const Queue& queue, Type type, const std::shared_ptr<void>& pointer,
                                  std::uint64_t size);

template <Element T>
[[nodiscard]] Array<T> cuda_array(const Queue& queue, T* pointer, std::uint64_t size) {
  return Array<T>(cuda_array(queue, type_of<T>(), pointer, size));
}

/// CUDA's number for the queue's device. There is none on OpenCL, for whose queues and arrays cuda_array,
/// cuda_stream and cuda_pointer throw UsageError.
[[nodiscard]] std::optional<unsigned> cuda_device(const Queue& queue) noexcept;
[[nodiscard]] CUstream_st* cuda_stream(const Queue& queue);
/// Whether its stream is being captured in a graph.
[[nodiscard]] bool is_capturing(const Queue& queue);

/// The first element, for your own kernels. It shares the ownership of the memory: for an allocator's, it is
/// an alias of the very pointer that the allocator gave.
[[nodiscard]] std::shared_ptr<void> cuda_pointer(const AnyArray& array);

/// For results that only your own kernels read, and so cannot report an error. Neither function waits.
/// The first starts to fetch the errors of the calls so far, at most once in 10 ms. The second throws the
/// earliest IndexError or OverflowError that has reached the host and that nobody has seen.
void request_errors(const Queue& queue);
void throw_known_error(const Queue& queue);

}  // namespace cltally
