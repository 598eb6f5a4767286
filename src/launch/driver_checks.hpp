// What a driver does not say about itself. Each require_ throws DeviceError.
#pragma once

#include "launch/context.hpp"

namespace cltally::detail {

/// Mesa's llvmpipe ends a work-item's loops, without a word, after 65,535 rounds in all. The first call for
/// a driver that is not trusted runs a longer loop, on a queue of its own, and waits for it.
void require_long_loops(Context& context);

/// Whether a kernel may declare the local memory of large_bins(). The first call tries, in the same way.
bool holds_large_local(Context& context);

/// Some drivers allow a kernel smaller groups the more registers it takes. This is the limit for one that
/// takes more than any of ours.
std::uint64_t dependable_group(Context& context);

/// Holds a kernel to the limits that CLTALLY_MASK sets, of which the driver knows nothing.
void require_within_mask(const DeviceFacts& facts, const Module& module, const char* name, unsigned group);

}  // namespace cltally::detail
