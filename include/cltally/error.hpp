#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cltally {

/// The base of every exception that cltally throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was refused before any launch. The message names the argument.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// An expression does not compile. The message quotes it.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// There is no suitable device, it lacks the memory, or an OpenCL call failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An index or id is out of range. The device finds this, so it is thrown when a result is read or awaited.
class IndexError : public Error {
 public:
  IndexError(const std::string& message, std::uint64_t position, std::int64_t value)
      : Error(message), position_(position), value_(value) {}

  /// The first position that holds a bad index.
  [[nodiscard]] std::uint64_t position() const noexcept { return position_; }
  /// The index found there. Cast it back if the indices are `uint64_t`.
  [[nodiscard]] std::int64_t value() const noexcept { return value_; }

 private:
  std::uint64_t position_;
  std::int64_t value_;
};

/// An integer total does not fit its default 64-bit type. It is thrown when an IndexError would be.
class OverflowError : public Error {
 public:
  using Error::Error;
};

}  // namespace cltally
