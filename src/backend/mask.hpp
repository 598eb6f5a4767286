// CLTALLY_MASK makes a device seem to lack what others lack. See docs/testing.md.
#pragma once

#include <string>

#include "backend/device_facts.hpp"

namespace cltally::detail {

/// Only ever lowers a limit. Throws UsageError if the list is malformed.
void apply_mask(const std::string& list, DeviceFacts& facts);

}  // namespace cltally::detail
