#pragma once

#include <functional>
#include <utility>

#include "cltally/array.hpp"

namespace cltally {

namespace detail {
struct Futures;
}

/// A small result that stays on the device until it is asked for.
template <class T>
class Future {
 public:
  /// Waits and reads. Throws IndexError if a call that led to this result met a bad index.
  [[nodiscard]] T get() const { return read_(record_); }
  /// Waits and throws likewise, without reading.
  void wait() const { record_.wait(); }
  [[nodiscard]] const Event& event() const noexcept { return record_.event(); }

 private:
  friend struct detail::Futures;
  Future(AnyArray record, std::function<T(const AnyArray&)> read)
      : record_(std::move(record)), read_(std::move(read)) {}

  AnyArray record_;
  std::function<T(const AnyArray&)> read_;
};

namespace detail {

struct Futures {
  template <class Read>
  static auto make(AnyArray record, Read read) {
    return Future<std::invoke_result_t<Read, const AnyArray&>>(std::move(record), std::move(read));
  }

  template <class T>
  static const AnyArray& record(const Future<T>& future) {
    return future.record_;
  }

  template <class T, class Convert>
  static auto map(Future<T> future, Convert convert) {
    return make(std::move(future.record_), [read = std::move(future.read_), convert](const AnyArray& record) {
      return convert(read(record));
    });
  }
};

}  // namespace detail
}  // namespace cltally
