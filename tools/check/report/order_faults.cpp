// The words for races and for barriers that not every work-item reaches.
#include <fmt/core.h>

#include <tuple>

#include "check/report/causes.hpp"
#include "check/report/faults.hpp"

namespace cltally::check {
namespace {

using Advice = std::pair<std::string, std::string>;  // Why, and the fix.

Advice advise_on_warning(const Race& race) {
  if (race.grade == Race::Grade::equal_values) {
    return {
        "Both write the same value, so the result is the same in any order, although OpenCL leaves it "
        "undefined. It may mean that they repeat each other's work.",
        race.kernel_uses_id ? "Let a single work-item write it, or write it with atomic_xchg."
                            : "The kernel never asks for its id, so every work-item does the whole job. "
                              "Launch one, or divide the work by get_global_id."};
  }
  if (race.grade == Race::Grade::local_fence_only) {
    return {
        "The barrier between the two accesses fences only local memory. Common devices order global memory "
        "within a work-group all the same, but OpenCL does not promise it.",
        "Add CLK_GLOBAL_MEM_FENCE to that barrier's flags."};
  }
  return {"An atomic orders no other memory, so the reader may see the flag before the data.",
          fmt::format("Put mem_fence(CLK_{}_MEM_FENCE) between the write and the atomic that announces it. "
                      "Between work-groups, some devices also need the data to be volatile or atomic.",
                      race.object.space == Space::local ? "LOCAL" : "GLOBAL")};
}

Advice advise(const Race& race) {
  if (race.grade != Race::Grade::harmful) return advise_on_warning(race);
  const std::string& name = race.object.name;
  const bool is_local = race.object.space == Space::local;
  const char* fence = is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  const bool has_atomic = race.later.mode == Mode::atomic || race.earlier.mode == Mode::atomic;

  if (!race.kernel_uses_id && !has_atomic) {
    return {
        "The kernel never asks for its id, so every work-item does the whole job, on the same elements. "
        "A barrier would not help.",
        "Launch a single work-item, or replace the outer loop with get_global_id(0), so that each work-item "
        "does its own share. If all of them are meant to update this element, use an atomic."};
  }
  if (race.is_update) {
    return {
        "Reading a value and writing it back are separate steps. Two work-items can both read the old "
        "value, and then one update is lost.",
        "Update it with an atomic such as atomic_add, or let a single work-item own each element."};
  }
  if (race.later.mode == Mode::write && race.earlier.mode == Mode::write && race.same_site) {
    if (is_local && race.object.is_scalar) {
      return {
          "A local variable is shared by the whole work-group, so each work-item overwrites the others' "
          "value.",
          fmt::format("Declare {} without `local` to give each work-item its own, or let only one write it.",
                      name)};
    }
    return {"Work-items run in no fixed order, so which value remains is a matter of chance.",
            "Give each work-item an element of its own; get_local_id repeats in every work-group, and "
            "get_global_id does not."};
  }
  if (race.same_group && race.barrier_between) {
    return {fmt::format("The barrier between the two accesses does not cover {} memory.",
                        is_local ? "local" : "global"),
            fmt::format("Add {} to that barrier's flags.", fence)};
  }
  if (has_atomic) {
    return {
        "An atomic is safe only against other atomics. The plain access may come before, between or after "
        "them.",
        is_local ? fmt::format("Put barrier({}) between the plain access and the atomics.", fence)
                 : fmt::format("Set {} from the host before the launch, and read it after the launch. A "
                               "barrier orders only the work-items of one work-group.",
                               name)};
  }
  if (!race.same_group) {
    return {
        "They are in different work-groups, which run in no fixed order. No barrier reaches across "
        "work-groups.",
        "Split the kernel into two launches at this point, or write the results to a separate buffer."};
  }
  return {
      "No barrier separates the two accesses, so either may come first.",
      fmt::format("Put barrier({}) between them, where every work-item reaches it. In a loop, the end of one "
                  "round and the start of the next need one too.",
                  fence)};
}

}  // namespace

Finding describe(const Race& fault) {
  const Object& object = fault.object;
  const bool is_handed_over = fault.grade == Race::Grade::missing_fence;
  Finding finding;
  finding.kind = is_handed_over ? Kind::missing_fence : Kind::race;
  finding.is_warning = fault.grade != Race::Grade::harmful;
  finding.variable = object.name;
  finding.in_local_memory = object.space == Space::local;
  // Lines that race for one of these reasons share it, however far apart they are.
  if (finding.is_warning) finding.cause = fmt::format("grade {}", static_cast<int>(fault.grade));
  if (fault.grade == Race::Grade::local_fence_only) finding.cause = local_fence_cause;
  if (!finding.is_warning && !fault.kernel_uses_id) finding.cause = "whole job";

  const std::string first = fmt::format("{} {} {}", fault.earlier.who, verb_for(fault.earlier.mode),
                                        object.element_at(fault.offset));
  const std::string second = fmt::format("{} {} it", fault.later.who, verb_for(fault.later.mode));
  finding.summary =
      fmt::format("{}{}{} {}", first, object.is_scalar ? "" : fmt::format(" (of {})", object.length()),
                  is_handed_over ? " and hands it over with no fence, and" : " while", second);
  finding.excerpts = fault.earlier.quoted(first);
  const std::vector<Excerpt> later = fault.later.quoted(second);
  const bool later_leads = fault.earlier.mode != Mode::write && fault.later.mode != Mode::atomic;
  finding.excerpts.insert(later_leads ? finding.excerpts.begin() : finding.excerpts.end(), later.begin(),
                          later.end());
  std::tie(finding.why, finding.fix) = advise(fault);
  return finding;
}

Finding describe(const Divergence& fault) {
  Finding finding;
  finding.kind = Kind::barrier_divergence;
  finding.summary =
      fmt::format("only {} of the {} work-items of work-group {} reach this barrier; {} does not",
                  fault.arrived == 0 ? "some" : std::to_string(fault.arrived), fault.group_size, fault.group,
                  fault.absentee);
  finding.excerpts = fault.waiter.quoted(fault.waiter.who + " waits here");
  for (const Deed& other : fault.elsewhere) {
    finding.excerpts.push_back(other.quoted(other.who + " waits here instead").front());
  }
  finding.why =
      "Every work-item of a work-group must reach the same barrier, equally often. Otherwise a device may "
      "hang, or let them through too early.";
  finding.fix =
      "Move the barrier out of any branch or loop that depends on the work-item, and replace an early return "
      "with an if around the work.";
  return finding;
}

Finding describe(const MisusedCopy& fault) {
  Finding finding;
  finding.kind = Kind::barrier_divergence;
  finding.summary = fault.never_awaited
                        ? "the kernel ends without waiting for an asynchronous copy"
                        : "the work-items of a work-group disagree about an asynchronous copy";
  finding.excerpts.emplace_back(fault.place).label = "the copy starts here";
  finding.why =
      "The whole work-group makes such a copy together, and it is done only after wait_group_events.";
  finding.fix =
      "Start the copy with the same arguments in every work-item, and have each wait for its event.";
  return finding;
}

}  // namespace cltally::check
