#include "check/plugin/api/guard.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include "check/plugin/host_state.hpp"
#include "check/plugin/journal.hpp"

namespace cltally::check {
namespace {

std::recursive_mutex& simulator_mutex() {
  static auto& mutex = *new std::recursive_mutex;
  return mutex;
}

std::atomic<bool> process_is_exiting = false;
thread_local bool thread_is_exiting = false;

struct ExitWatch {
  ~ExitWatch() { thread_is_exiting = true; }
};

bool may_wait(std::string_view name) {
  return name == "clFinish" || name == "clWaitForEvents" || name == "clReleaseCommandQueue" ||
         name.starts_with("clEnqueue");
}

}  // namespace

bool simulator_is_gone(std::string_view call) {
  [[maybe_unused]] static const int registered = std::atexit([] { process_is_exiting = true; });
  if (!thread_is_exiting && !process_is_exiting) {
    static thread_local const ExitWatch watch;
    return false;
  }
  // Clean-up can be skipped, but not work.
  if (call.starts_with("clCreate") || (call.starts_with("clEnqueue") && call != "clEnqueueUnmapMemObject")) {
    const std::lock_guard lock(simulator_mutex());
    journal().add_obstacle("exiting",
                           fmt::format("the simulator cannot run {} while the program exits", call));
  }
  return true;
}

CallScope::CallScope(std::string_view name)
    : lock_(simulator_mutex()), outer_(std::exchange(current_call(), &call)) {
  call.name = name;
  journal().show_call(name);
  // The thread that will complete the user event needs the lock for its own calls.
  if (user_event_is_open() && may_wait(name)) lock_.unlock();
}

CallScope::~CallScope() {
  if (!lock_.owns_lock()) lock_.lock();
  host_state().settle();
  journal().save_if_due();
  journal().show_call(outer_ == nullptr ? "" : outer_->name);
  current_call() = outer_;
}

void CallScope::inspect(cl_mem memory) {
  const View* view = view_of(memory);
  if (view == nullptr) {
    if (memory == nullptr && host_state().explains_null_buffer())
      call.explained_by = host_state().failed_allocation;
    refusal = CL_INVALID_MEM_OBJECT;
    return;
  }
  if (queue_ != nullptr &&
      view->context != query<cl_context>(simulator().clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT)) {
    refusal = CL_INVALID_CONTEXT;
  }
  call.object = memory;
  call.finding.kernel = view->buffer->role.kernel;
  call.finding.variable = view->buffer->role.variable;
  if (!call.name.starts_with("clEnqueueRead")) call.buffers.push_back(view->buffer);
}

void CallScope::inspect(const cl_event* wait_list) {
  // A list with a count of 0 is wrong too, but drivers let it pass.
  if (last_count_ > 0 &&
      (wait_list == nullptr || std::count(wait_list, wait_list + last_count_, nullptr) > 0)) {
    refusal = CL_INVALID_EVENT_WAIT_LIST;
  }
}

void CallScope::run_now(cl_command_queue queue) {
  if (!user_event_is_open()) simulator().clFinish(queue);
}

}  // namespace cltally::check
