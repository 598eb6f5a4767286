#pragma once

#include <memory>
#include <vector>

#include "cltally/opencl.hpp"

namespace cltally {

namespace detail {
struct Access;
class EventState;
}  // namespace detail

/// A point in a queue's work. Copies share it; a default one has already happened.
class Event {
 public:
  Event() = default;
  /// Retains `event`: the caller's reference stays the caller's.
  Event(cl_event event);

  /// For the wait list of your own OpenCL call. Valid while this Event lives; null for a default Event.
  [[nodiscard]] cl_event native() const;
  void wait() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::EventState> state_;
};

using WaitList = std::vector<Event>;

}  // namespace cltally
