#pragma once

#include <string>
#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

std::vector<Excerpt> errors_in(const std::string& log);

/// The feature that the simulator lacks and real devices have, if that explains the error; else nothing.
std::string unsupported_feature(const Excerpt& error);

}  // namespace cltally::check
