// What the Python driver hands to the native libraries, and how they report failure.
// This header and contestant.hpp are C++17, so that nvcc can read them with any host compiler.
#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#define BENCH_EXPORT extern "C" __attribute__((visibility("default")))

namespace bench {

/// col2im adds 3x3 windows, at stride 1 with a padding of 1, into square images of this side.
constexpr std::uint64_t image_side = 64;
/// A histogram's even bins reach from minus this to this. driver/tasks.py mirrors both.
constexpr double histogram_reach = 1024;

/// In the result of an append, the entry of an item that appended nothing.
constexpr std::int32_t not_appended = 1 << 30;

/// One job on host data. driver/native.py mirrors the layout.
struct Task {
  const char* job;
  const char* type;
  /// Counts every column.
  std::uint64_t size;
  std::uint64_t bins;
  /// Values for each index.
  std::uint64_t columns;
  /// The share of the items that append.
  std::uint64_t percent;
  const void* values;
  /// In a job on segments, each element's segment: 0 first, and never skipping one.
  const std::int32_t* index;
  bool exact;
  /// The contestant's name, where one library serves several.
  const char* method;

  [[nodiscard]] bool is(std::string_view name) const { return name == job; }
  /// The items append whose value, of the distribution "integers", is below this.
  [[nodiscard]] std::int32_t append_below() const { return 20 * static_cast<std::int32_t>(percent) - 1000; }
  [[nodiscard]] std::uint64_t segments() const { return static_cast<std::uint64_t>(index[size - 1]) + 1; }

  /// Where each segment starts, and then the size.
  [[nodiscard]] std::vector<std::int32_t> offsets() const {
    std::vector<std::int32_t> starts(segments() + 1);
    for (std::uint64_t i = 0; i < size; ++i) starts[index[i] + 1] = static_cast<std::int32_t>(i + 1);
    return starts;
  }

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
