#pragma once

#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

/// The cause of races across a barrier that fences only local memory, whichever variable they are on.
constexpr const char* local_fence_cause = "local fence";

/// Merges findings that share a cause, drops those that only follow from another,
/// and puts the most basic first.
std::vector<Finding> one_per_cause(const std::vector<Finding>& all);

}  // namespace cltally::check
