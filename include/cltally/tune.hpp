// Fits group sizes and the like to one device. They never affect an exact result.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cltally/queue.hpp"

namespace cltally {

struct TuneOptions {
  QueueOptions queue{};
  /// The length of the inputs that are timed; by default 2^26 on a GPU and 2^22 elsewhere, if they fit.
  std::optional<std::uint64_t> elements{};
  /// Gets a line for the user after each measurement.
  std::function<void(const std::string&)> progress{};
};

/// Times candidates on one device and code path, checks their results, and stores the best for queues that
/// are made later. Returns the file's path. Throws DeviceError if it cannot be written, or if the default
/// tuning gives a wrong result.
std::string tune(const TuneOptions& options = {});

/// What is stored for the queue's device and path, as text for people. Empty if nothing valid is.
[[nodiscard]] std::string stored_tuning(const Queue& queue);

}  // namespace cltally
