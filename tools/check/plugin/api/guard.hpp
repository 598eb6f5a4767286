#pragma once

#include <mutex>
#include <tuple>
#include <type_traits>
#include <utility>

#include "check/plugin/api/failures.hpp"

namespace cltally::check {

/// Surrounds every OpenCL call: takes the lock that Oclgrind lacks, and shows the call to the driver.
class CallScope {
 public:
  explicit CallScope(std::string_view name);
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope();

  /// Each sees the call's arguments in order, and sets `refusal` for what Oclgrind would crash on or accept
  /// wrongly.
  void inspect(cl_command_queue queue) { queue_ = queue; }
  void inspect(cl_mem memory);
  void inspect(cl_uint count) { last_count_ = count; }
  void inspect(const cl_event* wait_list);
  template <typename Other>
  void inspect(Other /*argument*/) {}

  /// Runs what the call has queued, so that a later crash of the program cannot hide its faults.
  static void run_now(cl_command_queue queue);

  Call call;
  cl_int refusal = CL_SUCCESS;

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  Call* outer_;
  cl_command_queue queue_ = nullptr;
  cl_uint last_count_ = 0;
};

/// True once this thread has begun to exit, after which Oclgrind's own state is destroyed.
bool simulator_is_gone(std::string_view call);

template <auto entry, typename Function>
struct Guard;

/// The function that the ICD loader calls for one `entry` of the dispatch table.
template <auto entry, typename Result, typename... Arguments>
struct Guard<entry, Result(CL_API_CALL*)(Arguments...)> {
  static inline Result(CL_API_CALL* next)(Arguments...) = nullptr;
  static inline const char* name = nullptr;

  static Result CL_API_CALL call(Arguments... arguments) {
    if (simulator_is_gone(name)) return Result();
    CallScope scope(name);
    std::tuple<Arguments...> all(arguments...);
    auto& first = std::get<0>(all);
    auto& last = std::get<sizeof...(Arguments) - 1>(all);
    if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(first)>>) scope.call.object = first;

    (scope.inspect(arguments), ...);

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

    if constexpr (std::is_same_v<Result, cl_mem>) {
      if (result != nullptr) track(result);
    }
    if constexpr (std::is_same_v<decltype(first), cl_command_queue&>) {
      if (status == CL_SUCCESS && scope.call.name.starts_with("clEnqueue")) CallScope::run_now(first);
    }
    conclude(scope.call, status);
    return result;
  }
};

}  // namespace cltally::check
