#include "cltally/array.hpp"

#include <algorithm>
#include <bit>

#include "core/access.hpp"
#include "core/fault.hpp"
#include "core/types.hpp"
#include "launch/interrupt.hpp"

namespace cltally {
namespace {

using detail::Access;
using detail::Memory;

const detail::Context& context_of(const Queue& queue) { return *Access::state(queue)->context; }

/// The most that a type of this size can need.
std::size_t alignment_of(Type type) { return std::size_t{1} << std::countr_zero(type.size()); }

std::shared_ptr<Memory> view_of(const Queue& queue, Type type, cl_mem buffer, std::uint64_t size,
                                std::uint64_t offset) {
  if (buffer == nullptr) {
    if (size != 0 || offset != 0) throw UsageError("buffer: it is null");
    return Memory::allocate(context_of(queue), 0);
  }
  if (detail::info<cl_mem_object_type>(clGetMemObjectInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw UsageError("buffer: it is an image or a pipe");
  }
  auto memory = std::make_shared<Memory>(detail::BufferHandle::retain(buffer));
  if (memory->context() != queue.context()) throw UsageError("buffer: it belongs to another context");
  const std::uint64_t room = memory->bytes() / type.size();
  if (offset > room || size > room - offset) {
    throw UsageError("buffer: it holds " + std::to_string(room) + " " + type.name() +
                     " elements, too few for " + std::to_string(size) + " at offset " +
                     std::to_string(offset));
  }
  const std::size_t alignment = std::min(alignment_of(type), alignof(std::max_align_t));
  if (queue.device().kind == DeviceKind::cpu && memory->location().start % alignment != 0) {
    throw UsageError("buffer: its host memory is not aligned for " + type.name());
  }
  return memory;
}

void read_bytes(const Queue& queue, const Memory& memory, const Event& after, std::uint64_t first,
                std::uint64_t bytes, void* destination) {
  const auto& state = Access::state(after);
  // The call may have run on another queue than the one that the array was made with.
  const bool is_foreign = state && state->queue.lock() != Access::state(queue);
  cl_event event = is_foreign ? after.native() : (state ? state->handle.get() : nullptr);
  const cl_int status =
      detail::read_buffer(*Access::state(queue), memory.native(), first, bytes, destination, event);
  // Even after an error, the caller may take the call for over and free what it borrowed.
  if (status != CL_SUCCESS) after.wait();
  Access::state(queue)->check_work(status, "clEnqueueReadBuffer");
}

void require_data(const void* data, std::uint64_t size) {
  if (data == nullptr && size != 0) throw UsageError("data: it is null");
}

}  // namespace

AnyArray::AnyArray(Queue queue, std::shared_ptr<Memory> memory, Type type, std::uint64_t size)
    : queue_(std::move(queue)), memory_(std::move(memory)), type_(type), size_(size) {}

AnyArray::AnyArray(const Queue& queue, Type type, std::uint64_t size)
    : AnyArray(queue, Memory::allocate(context_of(queue), detail::bytes_of(type, size)), type, size) {}

AnyArray::AnyArray(const Queue& queue, Type type, cl_mem buffer, std::uint64_t size, std::uint64_t offset)
    : AnyArray(queue, view_of(queue, type, buffer, size, offset), type, size) {
  offset_ = offset;
}

AnyArray AnyArray::copy(const Queue& queue, Type type, const void* data, std::uint64_t size) {
  require_data(data, size);
  return {queue, Memory::allocate(context_of(queue), detail::bytes_of(type, size), data), type, size};
}

AnyArray AnyArray::borrow(const Queue& queue, Type type, const void* data, std::uint64_t size) {
  require_data(data, size);
  const bool aligned = reinterpret_cast<std::uintptr_t>(data) % alignment_of(type) == 0;
  if (queue.device().kind == DeviceKind::cpu && aligned && size != 0) {
    return {queue, Memory::over_host(context_of(queue), detail::bytes_of(type, size), data), type, size};
  }
  AnyArray copied = copy(queue, type, data, size);
  copied.memory_->forbid_writes();
  return copied;
}

cl_mem AnyArray::native() const noexcept {
  memory_->retire();
  return memory_->native();
}

AnyArray AnyArray::slice(std::uint64_t first, std::uint64_t size) const {
  if (first > size_ || size > size_ - first) {
    throw UsageError("slice: " + std::to_string(size) + " elements from " + std::to_string(first) +
                     " pass the end of an array of " + std::to_string(size_));
  }
  AnyArray part = *this;
  part.offset_ += first;
  part.size_ = size;
  return part;
}

void AnyArray::wait() const {
  if (!fault_) return event_.wait();
  detail::Fault fault{};
  read_bytes(queue_, *fault_, event_, 0, sizeof fault, &fault);
  detail::throw_if_any(fault);
}

void AnyArray::read(void* destination) const {
  if (destination == nullptr && !empty()) throw UsageError("destination: it is null");
  if (!memory_->host_may_read()) throw UsageError("array: the host may not read its buffer");
  if (fault_ || empty()) wait();
  if (!empty())
    read_bytes(queue_, *memory_, event_, offset_ * type_.size(), size_ * type_.size(), destination);
}

void AnyArray::require_type(Type type) const {
  if (type != type_) throw UsageError("array: it holds " + type_.name() + ", not " + type.name());
}

}  // namespace cltally
