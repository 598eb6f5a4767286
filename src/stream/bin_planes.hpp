// Adds terms to the planes of bins. A full row of limbs for each of many bins would take too much memory,
// so a survey of each chunk finds the limbs that it needs, and the planes grow to span them.
#pragma once

#include "ops/bins/binning.hpp"
#include "stream/planes.hpp"

namespace cltally::detail {

/// Waits for the device. Null terms are ones.
LimbSpan limbs_needed(const Queue& queue, const Node& terms);

class BinPlanes {
 public:
  /// `start` is never changed.
  BinPlanes(Planes start, Type result, IndexRange range, OutOfRange out_of_range)
      : planes_(std::move(start)), result_(result), range_(range), out_of_range_(out_of_range) {}

  /// Waits for the device. After an exception the planes are of no use.
  void add(const Binning& binning);
  [[nodiscard]] const Planes& planes() const { return planes_; }

 private:
  Planes planes_;
  Type result_;
  IndexRange range_;
  OutOfRange out_of_range_;
  bool owns_words_ = false;
  /// The terms since the planes' carries were last passed up.
  std::uint64_t uncarried_ = 0;
};

}  // namespace cltally::detail
