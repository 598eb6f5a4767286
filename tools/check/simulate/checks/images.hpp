#pragma once

#include "check/simulate/checks/launch.hpp"

namespace cltally::check {

/// Reports a call that reads or writes an image with no defined result, and returns whether it has one.
bool check_image_call(Launch& launch, Item& item, const Site& site);

}  // namespace cltally::check
