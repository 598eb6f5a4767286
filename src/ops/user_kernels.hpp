// Keeping our launches in order with the user's own.
#pragma once

#include "launch/queue_state.hpp"

namespace cltally::detail {

/// What is enqueued from now on waits for all that came before, as it does anyway on an in-order queue.
inline void order_with_user(const Queue& queue) { Access::state(queue)->stream->barrier(); }

}  // namespace cltally::detail
