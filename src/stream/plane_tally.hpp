// Adds terms to the planes of bins. A full row of limbs for each of many bins would take too much memory,
// so a survey finds the limbs that a chunk has digits in, and each of those gets an integer bincount.
#pragma once

#include "ops/binning.hpp"
#include "stream/planes.hpp"

namespace cltally::detail {

class PlaneTally {
 public:
  /// `start` is never changed.
  PlaneTally(Planes start, IndexRange range, OutOfRange out_of_range)
      : planes_(std::move(start)), range_(range), out_of_range_(out_of_range) {}

  /// Waits for the device. After an exception the planes are of no use.
  void add(const Binning& binning);
  [[nodiscard]] const Planes& planes() const { return planes_; }

 private:
  /// Which planes a chunk adds to.
  struct Survey {
    std::vector<std::uint32_t> limbs;
    bool has_nonfinite = false;
  };

  [[nodiscard]] Survey check_and_survey(const Binning& binning) const;
  void make_room(const Survey& survey, std::uint64_t rows, std::uint64_t max_pending);
  void add_planes(const Binning& binning, const Survey& survey);

  Planes planes_;
  IndexRange range_;
  OutOfRange out_of_range_;
  bool owns_words_ = false;
  /// The most digits that a word has taken since its carry was passed up.
  std::uint64_t pending_ = 0;
};

}  // namespace cltally::detail
