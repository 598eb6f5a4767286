#pragma once

#include "check/plugin/checks/buffer.hpp"

namespace cltally::check {

/// Checks that what the host reads was written, and notes it for the sweep.
void check_readback(Buffer& buffer, std::size_t offset, std::size_t size, const Buffers& all_buffers);

}  // namespace cltally::check
