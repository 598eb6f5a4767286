#pragma once

#include "check/intercept/buffer.hpp"

namespace cltally::check {

/// Checks that what the host reads was written, and notes it for the sweep.
void check_readback(Buffer& buffer, const Spans& bytes);

}  // namespace cltally::check
