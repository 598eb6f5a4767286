#include "check/intercept/guard.hpp"

#include <atomic>
#include <mutex>

#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

std::recursive_mutex& lock() {
  static auto& mutex = *new std::recursive_mutex;
  return mutex;
}

std::atomic<int> open_user_events = 0;
std::atomic<int> due_callbacks = 0;

}  // namespace

bool user_event_is_open() { return open_user_events > 0; }
void count_open_user_events(int change) { open_user_events += change; }
void count_due_callbacks(int change) { due_callbacks += change; }

bool run_now(cl_command_queue queue) {
  if (user_event_is_open()) return false;
  if (std::exchange(current_call()->has_run, true)) return true;
  {
    const Waiting waiting;
    driver().clFinish(queue);
  }
  engine().catch_up();
  return true;
}

Waiting::Waiting() : gave_way_(user_event_is_open() || due_callbacks > 0) {
  if (gave_way_) lock().unlock();
}

Waiting::~Waiting() {
  if (gave_way_) lock().lock();
}

CallScope::CallScope(std::string_view name) : outer_(std::exchange(current_call(), &call)) {
  lock().lock();
  call.name = name;
  journal().show_call(name);
}

CallScope::~CallScope() {
  journal().save_if_due();
  journal().show_call(outer_ == nullptr ? "" : outer_->name);
  current_call() = outer_;
  lock().unlock();
}

void CallScope::inspect(cl_mem memory) {
  const View* view = view_of(memory);
  if (view == nullptr) {
    if (memory == nullptr && host_state().explains_null_buffer())
      call.explained_by = host_state().failed_allocation;
    refusal = CL_INVALID_MEM_OBJECT;
    return;
  }
  if (call.queue != nullptr &&
      view->context != query<cl_context>(driver().clGetCommandQueueInfo, call.queue, CL_QUEUE_CONTEXT)) {
    refusal = CL_INVALID_CONTEXT;
  }
  call.object = memory;
  call.finding.kernel = view->buffer->role.kernel;
  call.finding.variable = view->buffer->role.variable;
  if (!call.name.starts_with("clEnqueueRead")) call.buffers.push_back(view->buffer);
}

void CallScope::inspect(const cl_event* wait_list) {
  if (last_count_ == 0) return;  // A list with a count of 0 is wrong too, but drivers let it pass.
  if (wait_list == nullptr || std::count(wait_list, wait_list + last_count_, nullptr) > 0) {
    refusal = CL_INVALID_EVENT_WAIT_LIST;
  } else {
    waits_ = {wait_list, last_count_};
  }
}

void CallScope::begin() {
  if (enqueues() && refusal == CL_SUCCESS) call.command = timeline().enqueue(call.name, call.queue, waits_);
}

void CallScope::end(cl_int status, const void* first_argument) {
  if (status == CL_SUCCESS && enqueues()) {
    run_now(call.queue);
    if (event_ != nullptr) {
      note_creation(*event_, ObjectType::event);
      timeline().attach(*event_, call.command);
    }
  }
  if (status == CL_SUCCESS && call.name.starts_with("clRetain")) note_retain(first_argument);
  if (status == CL_SUCCESS && call.name.starts_with("clRelease")) note_release(first_argument);
  conclude(call, status);
}

}  // namespace cltally::check
