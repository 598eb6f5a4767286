#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "check/intercept/failures.hpp"
#include "check/intercept/hooks.hpp"
#include "check/intercept/objects.hpp"

namespace cltally::check {

/// While one is open, commands may have to wait, and another thread must be able to complete it.
bool user_event_is_open();
/// Counts the user events that are open, or the callbacks that the driver has yet to make.
void count_open_user_events(int change);
void count_due_callbacks(int change);

/// Runs what has been queued, so that faults are found in the call that caused them and a later crash of
/// the program cannot hide them. Returns false if that might wait for a user event.
bool run_now(cl_command_queue queue);

/// Lets other threads make their calls during a wait that may depend on them.
class Waiting {
 public:
  Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

 private:
  bool gave_way_;
};

/// Surrounds every OpenCL call: takes the one lock, and shows the call to `cltally check`.
class CallScope {
 public:
  explicit CallScope(std::string_view name);
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope();

  /// Each sees the call's arguments in order, and sets `refusal` for what a driver would crash on or accept
  /// wrongly.
  void inspect(cl_command_queue queue) { call.queue = queue; }
  void inspect(cl_mem memory);
  void inspect(cl_uint count) { last_count_ = count; }
  void inspect(const cl_event* wait_list);
  void inspect(cl_event* event) { event_ = event; }
  template <typename Other>
  void inspect(Other /*argument*/) {}

  void begin();
  void end(cl_int status, const void* first_argument);

  Call call;
  cl_int refusal = CL_SUCCESS;

 private:
  bool enqueues() const { return call.queue != nullptr && call.name.starts_with("clEnqueue"); }

  Call* outer_;
  cl_uint last_count_ = 0;
  std::span<const cl_event> waits_;
  cl_event* event_ = nullptr;
};

template <auto entry, typename Function>
struct Guard;

/// The function that the ICD loader calls for one `entry` of the dispatch table.
template <auto entry, typename Result, typename... Arguments>
struct Guard<entry, Result(CL_API_CALL*)(Arguments...)> {
  static inline Result(CL_API_CALL* next)(Arguments...) = nullptr;
  static inline const char* name = nullptr;

  static Result CL_API_CALL call(Arguments... arguments) {
    if (engine().is_gone(name)) return Result();
    entry_address() = __builtin_return_address(0);
    CallScope scope(name);
    std::tuple<Arguments...> all(arguments...);
    auto& first = std::get<0>(all);
    auto& last = std::get<sizeof...(Arguments) - 1>(all);
    const void* subject = nullptr;
    if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(first)>>)
      scope.call.object = subject = first;

    (scope.inspect(arguments), ...);
    scope.begin();

    cl_int status = scope.refusal;
    const bool admitted = status == CL_SUCCESS;
    Result result{};
    if constexpr (std::is_same_v<Result, cl_int>) {
      result = status = admitted ? std::apply(next, all) : status;
    } else if constexpr (std::is_same_v<decltype(last), cl_int*&>) {
      cl_int* const users_status = std::exchange(last, &status);
      if (admitted) result = std::apply(next, all);
      if (users_status != nullptr) *users_status = status;
    } else {
      result = std::apply(next, all);
    }

    if constexpr (constexpr auto type = object_type<Result>()) note_creation(result, *type);
    if constexpr (std::is_same_v<Result, cl_mem>) {
      if (result != nullptr) track(result, scope.call.name.starts_with("clCreateFrom"));
    } else if constexpr (std::is_same_v<Result, cl_command_queue>) {
      if (result != nullptr) timeline().add_queue(result);
    }
    scope.end(status, subject);
    return result;
  }
};

}  // namespace cltally::check
