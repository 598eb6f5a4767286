#pragma once

#include <array>
#include <cstdint>

// How a plug-in, inside the user's processes, talks to the driver. Each process keeps two files in a
// folder that the driver names: its Observations, replaced whole, and its Activity, mapped into memory.
// Neither grows with the length of the run, and both survive a crash.
namespace cltally::check::channel {

inline constexpr const char* folder_variable = "CLTALLY_CHECK_FOLDER";
inline constexpr const char* simulator_variable = "CLTALLY_CHECK_SIMULATOR";
inline constexpr const char* readbacks_variable = "CLTALLY_CHECK_READBACKS";
inline constexpr const char* local_memory_variable = "CLTALLY_CHECK_LOCAL_MEMORY";
inline constexpr const char* kernels_variable = "CLTALLY_CHECK_KERNELS";  // Patterns, between spaces.
inline constexpr const char* launches_variable =
    "CLTALLY_CHECK_LAUNCHES";  // Pairs of a first and a last number.

inline constexpr const char* observations_suffix = ".json";
inline constexpr const char* activity_suffix = ".activity";

/// The process holds a write lock on this file for as long as it lives.
struct Activity {
  std::uint64_t launches_queued;
  std::uint64_t launches_begun;
  std::uint64_t launches_checked;
  std::uint64_t groups_done;
  std::uint64_t groups;
  std::array<std::uint64_t, 256> gauges;
  std::array<char, 128> kernel;  ///< The running kernel; empty between launches.
  std::array<char, 64> call;     ///< The OpenCL call in progress; empty between calls.
};

}  // namespace cltally::check::channel
