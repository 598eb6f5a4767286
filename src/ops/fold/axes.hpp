// The shape of a fold along axes, brought down to what its kernels need. See axes.cl.
#pragma once

#include "core/layout.hpp"
#include "ops/fold/fold.hpp"

namespace cltally::detail {

struct Axes {
  /// What the steps count elements of: the input beneath a view, if the terms are one.
  Node terms;
  std::uint64_t first = 0;
  std::uint64_t out_first = 0;
  /// Each has at least one axis. The kept ones are in the order in which they lie in memory, and so are the
  /// folded ones if the order of the terms does not matter.
  std::vector<Axis> kept;
  std::vector<Axis> folded;
  std::uint64_t results = 1;
  std::uint64_t length = 1;

  explicit Axes(const Fold& fold);

  /// Whether memory is best read across neighbouring results, rather than along the terms of one.
  [[nodiscard]] bool is_across() const;
  /// Whether a CPU's vectors are better filled with a term of each result than with the terms of one.
  [[nodiscard]] bool has_short_rows() const { return length < 32 && kept[0].length >= 8; }

  void define_ranks(Program& program) const;
  /// A kernel's `Axes`.
  [[nodiscard]] std::vector<std::uint64_t> words() const;
};

/// As a kernel's `Axis[rank]`.
void append_axes(std::vector<std::uint64_t>& words, const std::vector<Axis>& axes, unsigned rank);

/// Whether each result's terms follow each other in the input, and the results or prefixes in the output.
bool is_in_rows(const Fold& fold);

}  // namespace cltally::detail
