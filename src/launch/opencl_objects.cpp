// The parts of the public interface that take or give OpenCL's own objects.
#include <algorithm>
#include <map>

#include "backend/opencl/opencl.hpp"
#include "core/support.hpp"
#include "core/types.hpp"
#include "launch/cuda_objects.hpp"

namespace cltally {
namespace {

using namespace detail;

/// A null `context` stands for the library's own one on that device.
std::shared_ptr<Context> shared_context(cl_context context, cl_device_id device) {
  // Weak, because releasing an OpenCL object from a static destructor crashes some drivers.
  static std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<Context>> known;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  if (auto found = known[{context, device}].lock()) return found;
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  auto made = std::make_shared<Context>(opencl::backend_of(context, device));
  known[{context, device}] = known[{opencl::native(made->backend()), device}] = made;
  return made;
}

std::shared_ptr<QueueState> open_queue(const QueueOptions& options) {
  const std::string device = options.device.empty() ? environment("CLTALLY_DEVICE") : options.device;
  if (auto on_cuda = open_cuda_queue(device, options.path)) return on_cuda;
  const auto context = shared_context(nullptr, choose_device(device).id);
  return std::make_shared<QueueState>(context->backend().open_stream(), context, options.path, true);
}

std::shared_ptr<QueueState> borrow_queue(cl_command_queue queue, Path path) {
  if (queue == nullptr) throw UsageError("queue: it is null");
  const auto context = shared_context(info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
                                      info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
  return std::make_shared<QueueState>(opencl::stream_of(queue), context, path, false);
}

Buffer view_of(const Queue& queue, Type type, cl_mem buffer, std::uint64_t size, std::uint64_t offset) {
  Context& context = *Access::state(queue)->context;
  if (buffer == nullptr) {
    if (size != 0 || offset != 0) throw UsageError("buffer: it is null");
    return Memory::allocate(context, 0);
  }
  if (info<cl_mem_object_type>(clGetMemObjectInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw UsageError("buffer: it is an image or a pipe");
  }
  const Allocation allocation = opencl::allocation_of(buffer);
  if (allocation.context != queue.context()) throw UsageError("buffer: it belongs to another context");
  const std::uint64_t room = allocation.bytes / type.size();
  if (offset > room || size > room - offset) {
    throw UsageError("buffer: it holds " + std::to_string(room) + " " + type.name() +
                     " elements, too few for " + std::to_string(size) + " at offset " +
                     std::to_string(offset));
  }
  auto memory = std::make_shared<Memory>(allocation, context.marks_of(allocation.whole));
  const std::size_t alignment = std::min(alignment_of(type), alignof(std::max_align_t));
  if (queue.device().kind == DeviceKind::cpu && !memory->is_aligned(0, alignment)) {
    throw UsageError("buffer: its host memory is not aligned for " + type.name());
  }
  return memory;
}

}  // namespace

Queue::Queue(const QueueOptions& options) : state_(open_queue(options)) {}
Queue::Queue(cl_command_queue queue, Path path) : state_(borrow_queue(queue, path)) {}

cl_command_queue Queue::native() const noexcept { return opencl::native(*state_->stream); }
cl_context Queue::context() const noexcept { return opencl::native(state_->context->backend()); }

AnyArray::AnyArray(const Queue& queue, Type type, cl_mem buffer, std::uint64_t size, std::uint64_t offset)
    : AnyArray(queue, view_of(queue, type, buffer, size, offset), type, size) {
  offset_ = offset;
}

cl_mem AnyArray::native() const noexcept {
  if (queue_.context() == nullptr) return nullptr;
  memory_->share(*Access::state(queue_)->context);
  return opencl::native(memory_->allocation());
}

Event::Event(cl_event event) {
  if (event != nullptr)
    state_ = std::make_shared<EventState>(opencl::signal_of(event), std::weak_ptr<QueueState>());
}

cl_event Event::native() const {
  if (!state_) return nullptr;
  state_->flush();
  return opencl::native(*state_->signal);
}

}  // namespace cltally
