// Keeping our launches in order with the user's own.
#pragma once

#include "core/access.hpp"

namespace cltally::detail {

/// What is enqueued from now on waits for all that came before, as it does anyway on an in-order queue.
inline void order_with_user(const Queue& queue) {
  if (Access::state(queue)->in_order) return;
  check(clEnqueueBarrierWithWaitList(queue.native(), 0, nullptr, nullptr), "clEnqueueBarrierWithWaitList");
}

}  // namespace cltally::detail
