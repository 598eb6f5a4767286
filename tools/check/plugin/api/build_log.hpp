#pragma once

#include <string>

#include "check/finding.hpp"

namespace cltally::check {

/// Fills in a finding from the compiler's log.
void describe_build_failure(Finding& finding, const std::string& log);

/// The feature that the simulator lacks and real devices have, if that is why the build failed; else nothing.
std::string unsupported_feature(const std::string& log);

}  // namespace cltally::check
