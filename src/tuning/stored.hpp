// The file in which `cltally tune` leaves its findings. See docs/devices.md.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "backend/device_facts.hpp"

namespace cltally::detail {

/// The values that may be tried and stored for a number. None if it may not be.
std::span<const std::uint64_t> candidates_for(std::string_view name);

/// Makes the folder, and returns the file's path. Throws DeviceError if no file could be written there.
std::filesystem::path prepare_tuning_file(const DeviceFacts& facts, Path path);

/// `settings` is a list such as "scan.rows=4,reduce.group=128". Throws DeviceError.
void store_tuning(const DeviceFacts& facts, Path path, std::string_view settings);

/// Such a list, which is empty unless every line of the file is in order.
std::string load_tuning(const DeviceFacts& facts, Path path);

}  // namespace cltally::detail
