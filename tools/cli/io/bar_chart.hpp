// A histogram as lines of text for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cltally/histogram.hpp"

namespace cltally::cli {

struct Terminal {
  std::size_t columns = 80;
  bool shows_utf8 = false;

  /// The one that standard output goes to.
  [[nodiscard]] static Terminal current();
};

/// A line for each total, with its interval and a bar. There is one more edge than there are totals.
[[nodiscard]] std::string bar_chart(const Edges& edges, const std::vector<Value>& totals,
                                    const Terminal& terminal);

}  // namespace cltally::cli
