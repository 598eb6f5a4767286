#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cltally/opencl.hpp"

namespace cltally {

/// A family of kernels. Exact results do not depend on it.
enum class Path : std::uint8_t { automatic, nvidia, portable, cpu };

[[nodiscard]] std::string_view name_of(Path path) noexcept;
/// The inverse of name_of. Throws UsageError for any other text.
[[nodiscard]] Path path_named(std::string_view name);

enum class DeviceKind : std::uint8_t { gpu, cpu, other };

struct Device {
  cl_device_id id = nullptr;
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  DeviceKind kind = DeviceKind::other;
  unsigned compute_units = 0;
  std::uint64_t memory_bytes = 0;
  /// The code paths that it can run, the default first.
  std::vector<Path> paths;
};

/// Every usable device, best first. Throws DeviceError, saying what to install, if there is none.
[[nodiscard]] std::vector<Device> devices();

}  // namespace cltally
