// Checks a Layout, and reduces it to as few axes as will do.
#pragma once

#include <vector>

#include "cltally/view.hpp"
#include "core/input_node.hpp"

namespace cltally::detail {

/// src/ops/fold/axes.cl has the same layout.
struct Axis {
  std::uint64_t length;
  std::int64_t step;
  /// In an output that is walked along with the input.
  std::int64_t out_step = 0;
};

/// Throws UsageError, naming the argument, if there are too many.
std::uint64_t element_count(const std::vector<std::uint64_t>& shape, const char* argument);

std::vector<std::int64_t> dense_strides(const std::vector<std::uint64_t>& shape);

/// With its strides filled in. Throws UsageError unless it lies within `size` elements.
Layout checked_layout(Layout layout, std::uint64_t size, const char* argument);

/// Throws UsageError unless the strides show that no two elements share a place.
void require_apart(const Layout& layout, const char* argument);

/// Innermost first, as in all lists of axes.
std::vector<Axis> axes_of(const Layout& layout);

/// Drops the axes of length 1, and joins those that go on where the one before ends.
void merge_axes(std::vector<Axis>& axes);

/// Puts the shortest steps first. An axis that does not move comes last.
void sort_by_step(std::vector<Axis>& axes);

/// Makes every step forwards, and moves `first` to suit.
void turn_forwards(std::vector<Axis>& axes, std::uint64_t& first);

/// Whether the elements follow each other in C order.
bool is_dense(const Layout& layout);

/// Kernels are compiled for a few numbers of axes. Throws UsageError for more than any takes.
unsigned rank_class(const std::vector<Axis>& axes);
/// Nearly every list has one or two axes, and with this rank those share a program.
unsigned shared_rank(const std::vector<Axis>& axes);

/// For a layout that has been checked.
Node view_node(const Node& viewed, Layout layout);

/// The same elements in the order in which they lie, for an operation that any order suits.
Node in_memory_order(const Node& input);

}  // namespace cltally::detail
