#pragma once

#include <string>
#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

/// Known findings, one a line: KIND KERNEL VARIABLE [LINE], each a shell-style pattern.
class Suppressions {
 public:
  /// Throws, naming the line, if the file is unreadable or malformed. An empty path suppresses nothing.
  explicit Suppressions(const std::string& path);

  bool match(const Finding& finding) const;

 private:
  struct Rule {
    std::string kind, kernel, variable, line;
  };
  std::vector<Rule> rules_;
};

}  // namespace cltally::check
