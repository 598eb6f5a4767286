#pragma once

#include <memory>
#include <string>

#include "launch/queue_state.hpp"

namespace cltally::detail {

/// A queue with a stream of its own, if `device` is "cuda:" and a number, or if it is empty and only CUDA has
/// a device. Otherwise null.
std::shared_ptr<QueueState> open_cuda_queue(const std::string& device, Path path);

}  // namespace cltally::detail
