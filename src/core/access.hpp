// The library's way in to the private parts of its public classes.
#pragma once

#include "cltally/array.hpp"

namespace cltally::detail {

struct Access {
  /// Calls a private constructor.
  template <class T, class... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }

  static const std::shared_ptr<QueueState>& state(const Queue& queue) { return queue.state_; }
  static const std::shared_ptr<EventState>& state(const Event& event) { return event.state_; }
  static const Queue& queue(const AnyArray& array) { return array.queue_; }
  static const std::shared_ptr<Memory>& memory(const AnyArray& array) { return array.memory_; }
  static const std::shared_ptr<Lineage>& lineage(const AnyArray& array) { return array.lineage_; }

  template <class Input>
  static const auto& node(const Input& input) {
    return input.node_;
  }

  static Event event(std::shared_ptr<EventState> state) {
    Event event;
    event.state_ = std::move(state);
    return event;
  }

  /// The same memory as scalars.
  static AnyArray flattened(AnyArray array) {
    array.size_ *= array.type_.lanes();
    array.offset_ *= array.type_.lanes();
    array.type_ = array.type_.scalar();
    return array;
  }

  /// `array` as the result of a call.
  static AnyArray stamped(AnyArray array, Event event, std::shared_ptr<Lineage> lineage) {
    array.event_ = std::move(event);
    array.lineage_ = std::move(lineage);
    return array;
  }
};

}  // namespace cltally::detail
