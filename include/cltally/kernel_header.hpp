// The OpenCL C header for your own kernels: work-group reduce, scan and argmax, bounded append, exact add.
#pragma once

#include <string>
#include <string_view>

#include "cltally/queue.hpp"

namespace cltally {

/// The text of <cltally.cl> for the queue's device and code path.
[[nodiscard]] std::string kernel_header(const Queue& queue);

/// `source` behind that header, ready for clCreateProgramWithSource. Any `#include <cltally.cl>` in it is
/// served, and its lines keep their numbers.
[[nodiscard]] std::string with_kernel_header(const Queue& queue, std::string_view source);

}  // namespace cltally
