// The unrounded totals of an accumulator, on the device.
//
// They are planes of 64-bit words, with a word for each cell: a lane of a sum, or a column of a bin. For a
// float result, plane 0 counts nonfinite terms (kernels/exact/flag_counts.cl) and the others are
// neighbouring limbs (kernels/exact/limbs.cl), the last of them for carries alone. So it is for an integer
// sum, and for integer bins that must fit. Bins that wrap have just plane 0. Either way, totals merge by
// adding words.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/input_node.hpp"
#include "ops/totals.hpp"

namespace cltally {
class Ranks;
}

namespace cltally::detail {

/// Copies share the words, so an accumulator works on new planes and keeps its old ones until all is done.
struct Planes {
  Queue queue;
  std::uint64_t cells;
  bool is_exact;
  LimbSpan limbs{};
  /// Of 64-bit integers. Without them every total is zero. Below the last limb each is far from overflow.
  std::optional<AnyArray> words{};

  [[nodiscard]] std::uint64_t word_count() const { return (1 + std::uint64_t{limbs.size()}) * cells; }
};

std::vector<std::uint64_t> to_host(const Planes& planes);
Planes from_host(const Queue& queue, const Planes& like, const std::vector<std::uint64_t>& words);
/// Declares the words to the call. Null if there are none.
Buffer words_to_read(Call& call, const Planes& planes);

/// Zeros with a cell for each lane, and all limbs.
Planes planes_for_sum(const Queue& queue, Type terms);
/// The same with the totals of `terms`.
Planes sum_into_planes(const Queue& queue, const Node& terms);
/// The completed words of such planes, as a vector for each plane.
AnyArray by_lanes(const Planes& sum);

/// A copy that also spans `limbs`, with its carries passed up so that every word but the last is small.
Planes widened(const Planes& planes, LimbSpan limbs);
/// The same for the totals of both. `other` may be on another queue.
Planes merged(const Planes& planes, const Planes& other);

/// Waits for the words, and throws IndexError if they come from a bad index.
Planes completed(Planes planes);

/// A new array of `type`, whose lanes are the cells. An exact integer total must fit, unless it `wraps`.
AnyArray rounded(const Planes& planes, Type type, bool wraps = false);

enum class Over : std::uint8_t { all_ranks, lower_ranks };

/// Collective.
Planes reduced(Ranks& ranks, const Planes& planes, Over over);

}  // namespace cltally::detail
