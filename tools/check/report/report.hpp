#pragma once

#include <string>
#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

struct Report {
  std::vector<Finding> findings;
  std::vector<std::string> obstacles;  ///< Why the check is not complete.
  std::vector<std::string> notes;
  std::uint64_t launches = 0;
  std::uint64_t launches_checked = 0;
  std::size_t suppressed = 0;

  std::size_t errors() const;
};

bool stderr_has_colour();
std::string as_text(const Report& report, bool colour);
std::string as_json(const Report& report);

}  // namespace cltally::check
