#include "stream/staging.hpp"

#include <utility>

namespace cltally::detail {
namespace {

template <class Enqueue>
EventHandle start_transfer(Enqueue enqueue, const char* function, const QueueHandle& queue,
                           const Memory& device, std::uint64_t bytes, void* host) {
  cl_event event = nullptr;
  check(enqueue(queue.get(), device.native(), CL_FALSE, 0, bytes, host, 0, nullptr, &event), function);
  EventHandle done(event);
  check(clFlush(queue.get()), "clFlush");
  return done;
}

}  // namespace

Slot::Slot(const Context& context, QueueHandle transfers, std::uint64_t bytes)
    : transfers_(std::move(transfers)), device_(Memory::allocate(context, bytes)) {
  cl_int status = CL_SUCCESS;
  pinned_ = BufferHandle(
      clCreateBuffer(context.native(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status));
  check(status, "clCreateBuffer");
  void* mapped = clEnqueueMapBuffer(transfers_.get(), pinned_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    bytes, 0, nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer");
  host_ = static_cast<std::byte*>(mapped);
}

Slot::~Slot() {
  clEnqueueUnmapMemObject(transfers_.get(), pinned_.get(), host_, 0, nullptr, nullptr);
  clFinish(transfers_.get());
}

AnyArray Slot::view(const Queue& queue, Type type, std::uint64_t first_byte, std::uint64_t size) const {
  return Access::make<AnyArray>(queue, device_, type, device_->bytes() / type.size())
      .slice(first_byte / type.size(), size);
}

EventHandle Slot::upload(std::uint64_t bytes) const {
  return start_transfer(clEnqueueWriteBuffer, "clEnqueueWriteBuffer", transfers_, *device_, bytes, host_);
}

EventHandle Slot::download(std::uint64_t bytes, void* destination) const {
  return start_transfer(clEnqueueReadBuffer, "clEnqueueReadBuffer", transfers_, *device_, bytes, destination);
}

std::shared_ptr<Staging> Staging::take(const Queue& queue, std::uint64_t slot_bytes) {
  QueueState& state = *Access::state(queue);
  std::unique_lock lock(state.mutex);
  std::shared_ptr<Staging> kept = std::exchange(state.staging, nullptr);
  lock.unlock();
  return kept && kept->slot_bytes_ >= slot_bytes ? kept
                                                 : std::make_shared<Staging>(state.context, slot_bytes);
}

void Staging::give_back(const Queue& queue, std::shared_ptr<Staging> staging) {
  QueueState& state = *Access::state(queue);
  const std::scoped_lock lock(state.mutex);
  state.staging.swap(staging);
}

const Slot& Staging::slot(Direction direction, std::size_t number) {
  Lane& lane = direction == Direction::in ? in_ : out_;
  if (!lane.transfers) {
    cl_int status = CL_SUCCESS;
    lane.transfers =
        QueueHandle(clCreateCommandQueue(context_->native(), context_->facts().device.id, 0, &status));
    check(status, "clCreateCommandQueue");
  }
  while (lane.slots.size() <= number) lane.slots.emplace_back(*context_, lane.transfers, slot_bytes_);
  return lane.slots[number];
}

void Staging::finish() noexcept {
  for (const Lane* lane : {&in_, &out_}) {
    if (lane->transfers) clFinish(lane->transfers.get());
  }
}

}  // namespace cltally::detail
