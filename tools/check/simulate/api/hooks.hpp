#pragma once

#include <list>
#include <memory>

#include "check/intercept/failures.hpp"

// Each mend_* function replaces some of Oclgrind's entry points with ones that behave more like a GPU's.
namespace cltally::check {

/// Oclgrind's own entry points.
cl_icd_dispatch& simulator();

void mend_device(cl_icd_dispatch& table);
void mend_launches(cl_icd_dispatch& table);
void mend_programs(cl_icd_dispatch& table);

/// Those that Oclgrind has yet to start.
std::list<std::shared_ptr<QueuedLaunch>>& queued_launches();

}  // namespace cltally::check
