// How a GPU's group keeps bins in local memory. See src/ops/bins/gpu/local_bins.cl.
#pragma once

#include "ops/bins/scatter_add.hpp"

namespace cltally::detail {

enum class BinForm : std::uint8_t {
  plain,
  /// Two counts share a word.
  half_words,
  /// Two sums of floats share their upper word, at the price of a narrower band.
  half_tops,
  /// A slot belongs to the first bin that asks for it.
  cached,
};

struct BinRoom {
  KernelTuning kernel;
  std::uint64_t local_bytes;
  /// The 32-bit words of a plain bin.
  std::uint64_t words;
  BinForm form = BinForm::plain;

  /// How many bins fit.
  [[nodiscard]] std::uint64_t slots() const;
  /// For the plain form. What a kernel leaves of a GPU's local memory is often its cache.
  [[nodiscard]] BinRoom fitted_to(std::uint64_t bins) const;
};

/// Plain bins in the local memory that any kernel may have.
BinRoom usual_room(const Call& call, const ScatterAdd& job);

/// The best room for the job's bins: whole, in slices or a bucket at a time. Its form is never `cached`.
BinRoom room_for(const Call& call, const ScatterAdd& job);

/// The most bins that groups can hold between them, a slice each.
std::uint64_t most_sliced_bins(const Call& call, const BinRoom& room);

/// The operands and constants of a program that sums a job of one column in that room.
Program bins_program(const Call& call, const ScatterAdd& job, const BinRoom& room);
void define_local_bins(Program& program, const BinRoom& room, bool sliced, std::uint64_t max_bands);

}  // namespace cltally::detail
