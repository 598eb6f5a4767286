// The parts of the public interface that take or give CUDA's own objects.
#include "launch/cuda_objects.hpp"

#include <bit>
#include <charconv>
#include <map>

#include "backend/cuda/cuda.hpp"
#include "cltally/cuda.hpp"
#include "core/types.hpp"

namespace cltally {
namespace {

using namespace detail;

/// What the driver's allocations start at a multiple of.
constexpr std::uintptr_t buffer_alignment = 256;

std::shared_ptr<Context> shared_context(CUctx_st* context) {
  static std::map<CUctx_st*, std::weak_ptr<Context>> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Context> found = known[context].lock();
  if (!found) known[context] = found = std::make_shared<Context>(cuda::backend_of(context));
  return found;
}

CUctx_st* context_of(const Queue& queue, const char* argument = "queue") {
  CUctx_st* context = cuda::native(Access::state(queue)->context->backend());
  if (context == nullptr) throw UsageError(std::string(argument) + ": it is on OpenCL, not on CUDA");
  return context;
}

bool opencl_has_device() {
  try {
    return !devices().empty();
  } catch (const DeviceError&) {
    return false;
  }
}

Lender lender_of(CUctx_st* context, const CudaAllocator& allocator) {
  if (!allocator.allocate) return {};
  const auto lend = [context, allocate = allocator.allocate](Type type, std::uint64_t size, bool is_kept) {
    std::shared_ptr<void> memory = allocate(type, size, is_kept);
    const std::uint64_t bytes = size * type.size();
    if (!memory) throw DeviceError("the allocator lacks the memory for " + std::to_string(bytes) + " bytes");
    if (reinterpret_cast<std::uintptr_t>(memory.get()) % buffer_alignment != 0)
      throw UsageError("allocator: its memory must start at a multiple of 256 bytes");
    return cuda::allocation_of(context, std::move(memory), bytes);
  };
  return {lend, allocator.serves_graphs};
}

}  // namespace

std::shared_ptr<QueueState> detail::open_cuda_queue(const std::string& device, Path path) {
  constexpr std::string_view prefix = "cuda:";
  if (device.empty() && !opencl_has_device() && cuda::is_available()) return open_cuda_queue("cuda:0", path);
  if (!device.starts_with(prefix)) return nullptr;
  unsigned ordinal = 0;
  const char* end = device.data() + device.size();
  const auto [last, error] = std::from_chars(device.data() + prefix.size(), end, ordinal);
  if (error != std::errc() || last != end)
    throw UsageError("device: \"" + device + "\" must end in a number, as \"cuda:0\" does");
  const auto context = shared_context(cuda::primary_context(ordinal));
  return std::make_shared<QueueState>(context->backend().open_stream(), context, path, true);
}

Queue cuda_queue(CUstream_st* stream, const CudaOptions& options) {
  CUctx_st* context = options.device ? cuda::primary_context(*options.device) : cuda::context_of(stream);
  const auto state = std::make_shared<QueueState>(cuda::stream_of(context, stream), shared_context(context),
                                                  options.path, false, lender_of(context, options.allocator));
  // CUDA cancels no single command: a failure ends the whole context.
  state->may_be_cancelled = false;
  return Access::make<Queue>(state);
}

AnyArray cuda_array(const Queue& queue, Type type, void* pointer, std::uint64_t size) {
  return cuda_array(queue, type, std::shared_ptr<void>(std::shared_ptr<void>(), pointer), size);
}

AnyArray cuda_array(const Queue& queue, Type type, const std::shared_ptr<void>& pointer, std::uint64_t size) {
  CUctx_st* context = context_of(queue);
  if (size == 0) return {queue, type, 0};
  const std::uint64_t bytes = bytes_of(type, size);
  const auto address = reinterpret_cast<std::uintptr_t>(pointer.get());
  if (pointer == nullptr) throw UsageError("pointer: it is null");
  if (address % alignment_of(type) != 0) throw UsageError("pointer: it is not aligned for " + type.name());
  // Memory that a graph allocates does not exist until the graph runs.
  if (!cuda::can_reach(context, pointer.get()) && !is_capturing(queue))
    throw UsageError("pointer: it is not in memory that " + queue.device().name + " can use");

  // Kernels expect a buffer to start as the driver's do, and a view to have an offset.
  const std::uint64_t excess = address % buffer_alignment;
  const std::uint64_t offset = excess % type.size() == 0 ? excess / type.size() : 0;
  const std::uint64_t before = offset * type.size();
  std::shared_ptr<void> start(pointer, static_cast<std::byte*>(pointer.get()) - before);
  auto memory = std::make_shared<Memory>(cuda::allocation_of(context, std::move(start), before + bytes));
  return Access::make<AnyArray>(queue, std::move(memory), type, offset + size).slice(offset, size);
}

std::optional<unsigned> cuda_device(const Queue& queue) noexcept {
  return cuda::ordinal_of(Access::state(queue)->context->backend());
}

CUstream_st* cuda_stream(const Queue& queue) {
  context_of(queue);
  return cuda::native(*Access::state(queue)->stream).value_or(nullptr);
}

bool is_capturing(const Queue& queue) { return Access::state(queue)->stream->is_capturing(); }

std::shared_ptr<void> cuda_pointer(const AnyArray& array) {
  context_of(Access::queue(array), "array");
  Memory& memory = *Access::memory(array);
  memory.retire();
  const std::shared_ptr<void>& start = memory.allocation().handle;
  return {start, static_cast<std::byte*>(start.get()) + array.offset() * array.type().size()};
}

void request_errors(const Queue& queue) { Access::state(queue)->ledger.request(); }

void throw_known_error(const Queue& queue) { Access::state(queue)->ledger.throw_known(); }

}  // namespace cltally
