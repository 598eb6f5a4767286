#pragma once

#include "check/simulate/checks/launch.hpp"

namespace cltally::check {

/// Reports an access outside its variable, and returns whether it was inside.
bool check_bounds(const Launch& launch, const Access& access);

/// Reports an access through a pointer that belongs to no variable.
void report_wild_pointer(const Launch& launch, const Site& site, const Item& item, Mode mode);

void report_misalignment(const Launch& launch, const Access& access);

/// Reports an access that the buffer's flags, or a mapping by the host, forbid.
void check_permission(const Launch& launch, const Access& access);

}  // namespace cltally::check
