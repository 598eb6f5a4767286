#include "cltally/event.hpp"

#include "launch/interrupt.hpp"
#include "launch/queue_state.hpp"

namespace cltally {

bool detail::EventState::has_failed() const {
  return info<cl_int>(clGetEventInfo, handle.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) < CL_COMPLETE;
}

Event::Event(cl_event event) {
  if (event == nullptr) return;
  state_ = std::make_shared<detail::EventState>(detail::EventHandle::retain(event),
                                                std::weak_ptr<detail::QueueState>());
}

cl_event Event::native() const {
  if (!state_) return nullptr;
  // Another queue may wait for an event only once its own queue is flushed.
  if (const auto queue = state_->queue.lock()) detail::check(clFlush(queue->handle.get()), "clFlush");
  return state_->handle.get();
}

void Event::wait() const {
  if (!state_) return;
  cl_event event = state_->handle.get();
  detail::watch(event);
  const cl_int status = clWaitForEvents(1, &event);
  if (const auto queue = state_->queue.lock()) queue->check_work(status, "clWaitForEvents");
  detail::check(status, "clWaitForEvents");
}

}  // namespace cltally
