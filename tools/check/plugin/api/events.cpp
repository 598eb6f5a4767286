// Commands run as soon as they are queued, except while they might wait for a user event.
#include <atomic>

#include "check/plugin/api/guard.hpp"

namespace cltally::check {
namespace {

std::atomic<int> open_user_events = 0;

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* status) {
  cl_event event = simulator().clCreateUserEvent(context, status);
  if (event != nullptr) ++open_user_events;
  return event;
}

/// Takes no lock, since another thread may hold it while it waits for this event.
cl_int CL_API_CALL set_user_event_status(cl_event event, cl_int execution_status) {
  if (simulator_is_gone("clSetUserEventStatus")) return CL_SUCCESS;
  const cl_int status = simulator().clSetUserEventStatus(event, execution_status);
  if (status == CL_SUCCESS) --open_user_events;
  return status;
}

/// Oclgrind never calls back for a command that has already run.
cl_int CL_API_CALL set_event_callback(cl_event event, cl_int stage,
                                      void(CL_CALLBACK* callback)(cl_event, cl_int, void*), void* data) {
  if (simulator_is_gone("clSetEventCallback")) return CL_SUCCESS;
  cl_int state = CL_QUEUED;
  {
    CallScope scope("clSetEventCallback");
    state = query<cl_int>(simulator().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state > CL_COMPLETE || callback == nullptr) {
      const cl_int status = simulator().clSetEventCallback(event, stage, callback, data);
      conclude(scope.call, status);
      return status;
    }
  }
  callback(event, state < 0 ? state : stage, data);
  return CL_SUCCESS;
}

/// Oclgrind's clFlush waits, which would never end if this thread has yet to complete a user event.
cl_int CL_API_CALL flush(cl_command_queue queue) {
  return user_event_is_open() ? CL_SUCCESS : simulator().clFlush(queue);
}

/// Lets a program that polls an event see a command that was held back make progress.
cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t capacity, void* into,
                                  size_t* size_needed) {
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && !user_event_is_open() &&
      query<cl_int>(simulator().clGetEventInfo, event, name) > CL_COMPLETE) {
    simulator().clWaitForEvents(1, &event);
  }
  return simulator().clGetEventInfo(event, name, capacity, into, size_needed);
}

}  // namespace

bool user_event_is_open() { return open_user_events > 0; }

void hook_events(cl_icd_dispatch& table) {
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
  table.clSetEventCallback = set_event_callback;
  table.clFlush = flush;
  table.clGetEventInfo = get_event_info;
}

}  // namespace cltally::check
