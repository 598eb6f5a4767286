// What the library needs to know about a device, and how it picks one.
#pragma once

#include <cstdint>
#include <string>

#include "cltally/device.hpp"

namespace cltally::detail {

struct DeviceFacts {
  Device device;
  bool fp64 = false;
  bool int64_atomics = false;
  bool sub_groups = false;
  bool exact_divide = false;
  /// Of floats. Under a mask, kernels are built to.
  bool flushes_subnormals = false;
  /// Whether the driver is taken to run every loop to its end. Others are probed.
  bool trusted_loops = false;
  /// Oclgrind, which cannot run all the code that its own optimiser produces.
  bool simulator = false;
  /// NVIDIA's major * 10 + minor; 0 elsewhere.
  unsigned compute_capability = 0;
  std::uint64_t max_group = 0;
  std::uint64_t local_bytes = 0;
  /// Of global memory, as the driver reports it.
  std::uint64_t cache_bytes = 0;
  /// Of all a kernel's arguments together.
  std::uint64_t max_parameter_bytes = 0;
  std::uint64_t max_allocation = 0;
  /// The variable CLTALLY_MASK, which the other facts already reflect.
  std::string mask;
};

/// The code paths that a device with the other facts can run, the default first.
std::vector<Path> paths_of(const DeviceFacts& facts);

/// Among OpenCL's. See QueueOptions::device.
Device choose_device(const std::string& wanted);
/// See QueueOptions::path. Throws DeviceError if the device cannot run it.
Path choose_path(const Device& device, Path wanted);

}  // namespace cltally::detail
