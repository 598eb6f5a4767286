// The ways in which the host learns that a command is complete.
#include <memory>

#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"
#include "check/intercept/pending.hpp"

namespace cltally::check {
namespace {

using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

Clock clock_of(cl_event event) {
  const Command* command = timeline().command_of(event);
  return command == nullptr ? Clock() : command->clock;
}

cl_int state_of(cl_event event) {
  cl_int state = CL_QUEUED;
  driver().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  return state;
}

cl_int CL_API_CALL finish(cl_command_queue queue) {
  const Clock awaited = timeline().everything_on(queue);
  const cl_int status = (Waiting(), driver().clFinish(queue));
  if (status == CL_SUCCESS) host_learns(awaited);
  return status;
}

cl_int CL_API_CALL release_queue(cl_command_queue queue) {
  return Waiting(), driver().clReleaseCommandQueue(queue);
}

cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* events) {
  const cl_int status = (Waiting(), driver().clWaitForEvents(count, events));
  for (cl_uint i = 0; status == CL_SUCCESS && i < count; ++i) host_learns(clock_of(events[i]));
  return status;
}

cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t capacity, void* into,
                                  size_t* size_needed) {
  const cl_int status = driver().clGetEventInfo(event, name, capacity, into, size_needed);
  if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && into != nullptr &&
      *static_cast<cl_int*>(into) == CL_COMPLETE) {
    host_learns(clock_of(event));
  }
  return status;
}

cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name, size_t capacity, void* into,
                                      size_t* size_needed) {
  const Command* command = timeline().command_of(event);
  if (command != nullptr && into != nullptr && !timeline().is_complete(command->tick)) {
    journal().record("profiling " + command->name.substr(command->name.rfind(' ') + 1),
                     [&] { return describe(EarlyProfiling{command->name}); });
  }
  return driver().clGetEventProfilingInfo(event, name, capacity, into, size_needed);
}

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* status) {
  cl_event event = driver().clCreateUserEvent(context, status);
  if (event != nullptr) count_open_user_events(1);
  return event;
}

/// Takes no lock, since another thread may hold it while it waits for this event.
cl_int CL_API_CALL set_user_event_status(cl_event event, cl_int execution_status) {
  if (engine().is_gone("clSetUserEventStatus")) return CL_SUCCESS;
  const cl_int status = driver().clSetUserEventStatus(event, execution_status);
  if (status == CL_SUCCESS) count_open_user_events(-1);
  return status;
}

struct DueCallback {
  Callback callback;
  void* data;
  Clock awaited;
};

void CL_CALLBACK call_back(cl_event event, cl_int state, void* data) {
  const std::unique_ptr<DueCallback> due(static_cast<DueCallback*>(data));
  if (state == CL_COMPLETE) {
    const CallScope scope("an event's callback");
    host_learns(due->awaited);
  }
  due->callback(event, state, due->data);
  count_due_callbacks(-1);
}

/// Most commands have run by now. Their callbacks are made here, outside the lock.
cl_int CL_API_CALL set_event_callback(cl_event event, cl_int stage, Callback callback, void* data) {
  if (engine().is_gone("clSetEventCallback")) return CL_SUCCESS;
  cl_int state = CL_QUEUED;
  DueCallback* due = nullptr;
  {
    CallScope scope("clSetEventCallback");
    state = state_of(event);
    if (callback != nullptr) due = new DueCallback{callback, data, clock_of(event)};
    count_due_callbacks(1);
    if (state > CL_COMPLETE || due == nullptr) {
      const cl_int status =
          driver().clSetEventCallback(event, stage, due == nullptr ? nullptr : call_back, due);
      if (status != CL_SUCCESS) {
        count_due_callbacks(-1);
        delete due;
      }
      conclude(scope.call, status);
      return status;
    }
  }
  call_back(event, state < 0 ? state : stage, due);
  return CL_SUCCESS;
}

}  // namespace

void hook_events(cl_icd_dispatch& table) {
  table.clFinish = finish;
  table.clReleaseCommandQueue = release_queue;
  table.clWaitForEvents = wait_for_events;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
  table.clSetEventCallback = set_event_callback;
}

}  // namespace cltally::check
