#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/intercept/engine.hpp"
#include "check/intercept/host_state.hpp"

// What the parts of the interception layer ask of each other. Each hook_* function replaces some entry
// points with ones that check the call and pass it on.
namespace cltally::check {

void hook_arguments(cl_icd_dispatch& table);
void hook_events(cl_icd_dispatch& table);
void hook_launches(cl_icd_dispatch& table);
void hook_memory(cl_icd_dispatch& table);
void hook_programs(cl_icd_dispatch& table);
void hook_transfers(cl_icd_dispatch& table);

/// Starts to follow a buffer, a sub-buffer or an image that was just created.
void track(cl_mem memory, bool is_foreign);
/// The live memory objects.
std::map<cl_mem, View>& views();
/// Null unless `memory` is a live memory object.
const View* view_of(cl_mem memory);

/// Each drops what its file keeps about an object that the program has released.
void forget_arguments(const void* object);
void forget_memory(const void* object);
void forget_program(const void* object);

/// Collects the arguments of `kernel`, and fails if one is not fit for a launch.
cl_int check_arguments(cl_kernel kernel, std::vector<Argument>& arguments);

/// Points a finding at a kernel's declaration.
void locate(Finding& finding, cl_kernel kernel, const std::string& label);

/// A program that builds something else after a failed build, and runs that, has handled the failure.
void forgive_replaced_builds();

}  // namespace cltally::check
