#pragma once

#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

/// Gives frames of machine code their functions and lines, as far as addr2line is there and knows them.
void look_up(std::vector<Frame>& stack);

}  // namespace cltally::check
