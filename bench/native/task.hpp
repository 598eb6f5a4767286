// What the Python driver hands to the native libraries, and how they report failure.
// This header and contestant.hpp are C++17, so that nvcc can read them with any host compiler.
#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#define BENCH_EXPORT extern "C" __attribute__((visibility("default")))

namespace bench {

/// col2im adds 3x3 windows, at stride 1 with a padding of 1, into square images of this side.
constexpr std::uint64_t image_side = 64;
/// A histogram's even bins reach from minus this to this. driver/tasks.py mirrors both.
constexpr double histogram_reach = 1024;

/// One job on host data. driver/native.py mirrors the layout.
struct Task {
  const char* job;
  const char* type;
  /// Counts every column.
  std::uint64_t size;
  std::uint64_t bins;
  /// Values for each index.
  std::uint64_t columns;
  const void* values;
  const std::int32_t* index;
  bool exact;

  [[nodiscard]] bool is(std::string_view name) const { return name == job; }
  [[nodiscard]] std::invalid_argument unsupported() const {
    return std::invalid_argument(std::string("cannot do ") + job + " of " + type);
  }
};

/// Calls `action` with a zero of the type named.
template <class Action>
auto with_type(std::string_view type, Action action) {
  if (type == "i32") return action(std::int32_t{});
  if (type == "i64") return action(std::int64_t{});
  if (type == "f32") return action(float{});
  if (type == "f64") return action(double{});
  throw std::invalid_argument("unknown type " + std::string(type));
}

/// Every exported function returns this: null, or the message of what `action` threw.
template <class Action>
const char* error_of(Action action) {
  static std::string message;
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace bench
