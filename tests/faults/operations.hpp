// One small job of each kind, from the upload to the download, with its right results.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/harness.hpp"

namespace cltally::test {

using Results = std::vector<HostArray>;

struct Operation {
  std::string name;
  std::function<Results(const Queue&)> run;
  Results expected;

  [[nodiscard]] AssertionResult is_right(const Results& results) const;
};

/// Under the tiny tuning, their inputs span many work-groups and reach each strategy.
[[nodiscard]] const std::vector<Operation>& operations();

}  // namespace cltally::test
