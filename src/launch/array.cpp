#include "cltally/array.hpp"

#include "core/types.hpp"
#include "launch/queue_state.hpp"

namespace cltally {
namespace {

using detail::Access;
using detail::Memory;

const detail::Context& context_of(const Queue& queue) { return *Access::state(queue)->context; }

std::shared_ptr<Memory> new_memory(const detail::QueueState& queue, Type type, std::uint64_t size) {
  const auto purpose = queue.stream->is_capturing() ? detail::Purpose::graph : detail::Purpose::array;
  return queue.pool->make(type, size, detail::Contents::anything, purpose);
}

void require_data(const void* data, std::uint64_t size) {
  if (data == nullptr && size != 0) throw UsageError("data: it is null");
}

}  // namespace

AnyArray::AnyArray(Queue queue, std::shared_ptr<Memory> memory, Type type, std::uint64_t size)
    : queue_(std::move(queue)), memory_(std::move(memory)), type_(type), size_(size) {}

AnyArray::AnyArray(const Queue& queue, Type type, std::uint64_t size)
    : AnyArray(queue, new_memory(*Access::state(queue), type, size), type, size) {}

AnyArray AnyArray::copy(const Queue& queue, Type type, const void* data, std::uint64_t size) {
  require_data(data, size);
  return {queue, Memory::allocate(context_of(queue), detail::bytes_of(type, size), data), type, size};
}

AnyArray AnyArray::borrow(const Queue& queue, Type type, const void* data, std::uint64_t size) {
  require_data(data, size);
  const bool aligned = reinterpret_cast<std::uintptr_t>(data) % detail::alignment_of(type) == 0;
  if (queue.device().kind == DeviceKind::cpu && aligned && size != 0) {
    return {queue, Memory::over_host(context_of(queue), detail::bytes_of(type, size), data), type, size};
  }
  AnyArray copied = copy(queue, type, data, size);
  copied.memory_->forbid_writes();
  return copied;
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

void AnyArray::wait() const { detail::await(*this, nullptr); }

void AnyArray::read(void* destination) const {
  if (destination == nullptr && !empty()) throw UsageError("destination: it is null");
  if (!memory_->host_may_read()) throw UsageError("array: the host may not read its buffer");
  detail::await(*this, destination);
}

void AnyArray::require_type(Type type) const {
  if (type != type_) throw UsageError("array: it holds " + type_.name() + ", not " + type.name());
}

}  // namespace cltally
