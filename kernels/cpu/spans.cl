#pragma once
// Work-items draw spans of the input one after another, so that a core that is slow or late does less.

// The ticket is zero before and after a launch, if every work-item draws until it gets no span.
INLINE uint draw_span(global uint* ticket, uint spans) {
  const uint span = atomic_inc(ticket);
  if (span == spans + group_count() - 1) atomic_xchg(ticket, 0);
  return span;
}
