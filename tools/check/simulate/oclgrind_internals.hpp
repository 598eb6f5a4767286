#pragma once

namespace oclgrind {
class Context;
class WorkItem;
}  // namespace oclgrind

// The two places where the plug-in reaches past Oclgrind's public interface.
namespace cltally::check {

/// Oclgrind's own memory check repeats ours, and spends far longer wording a fault than simulating it.
void remove_built_in_plugins(oclgrind::Context& context);

/// Oclgrind keeps every result that a work-item ever computed, so a long loop fills memory.
/// This keeps each instruction's latest. Call it only when an instruction is done with.
void free_old_results(const oclgrind::WorkItem& item);

}  // namespace cltally::check
