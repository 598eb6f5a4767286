// One check on one code path and one length of input.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cltally/array.hpp"
#include "samples.hpp"

namespace cltally::cli::selftest {

/// 64-bit FNV-1a.
class Digest {
 public:
  void add(const void* bytes, std::size_t size);
  [[nodiscard]] std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

class Trial {
 public:
  Trial(const Queue& on, const Samples& samples, Digest& digest)
      : queue(on), data(samples), digest_(digest) {}

  template <class T>
  [[nodiscard]] Array<T> upload(const std::vector<T>& values) const {
    return to_device(queue, values);
  }

  /// Adds what the device found to the digest, and throws unless the host's result has the same bits.
  template <class T>
  void expect(std::string_view what, const AnyArray& found, const std::vector<T>& right) {
    compare(what, found, type_of<T>(), right.data(), right.size());
  }
  template <Number T>
  void expect(std::string_view what, T found, std::type_identity_t<T> right) {
    compare(what, &found, &right, sizeof(T), 1);
  }
  template <Number T>
  void expect(std::string_view what, std::optional<T> found, std::optional<T> right) {
    expect(what, int{found.has_value()}, right.has_value());
    expect(what, found.value_or(0), right.value_or(0));
  }

  const Queue& queue;
  const Samples& data;

 private:
  void compare(std::string_view what, const AnyArray& found, Type type, const void* right, std::size_t count);
  void compare(std::string_view what, const void* found, const void* right, std::size_t size,
               std::size_t count);

  Digest& digest_;
};

struct Check {
  std::string_view name;
  void (*run)(Trial&);
  /// It is skipped on a device without them, and so stays out of the digest.
  bool needs_doubles = false;
  /// The same on CUDA.
  bool needs_opencl = false;
};

std::vector<Check> total_checks();
std::vector<Check> bin_checks();
std::vector<Check> selection_checks();
std::vector<Check> segment_checks();
std::vector<Check> order_checks();
std::vector<Check> accumulator_checks();
std::vector<Check> own_kernel_checks();

}  // namespace cltally::cli::selftest
