#include "check/plugin/checks/race_report.hpp"

#include <fmt/core.h>

namespace cltally::check {
namespace {

/// Whether two expressions are spelled alike, as the two `a[i]` of `a[i] = a[i] + x` are.
bool alike(const llvm::Value* a, const llvm::Value* b, int depth = 8) {
  if (a == b) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(a);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || !first->isSameOperationAs(second)) return false;
  return std::equal(first->op_begin(), first->op_end(), second->op_begin(),
                    [&](const llvm::Value* x, const llvm::Value* y) { return alike(x, y, depth - 1); });
}

struct Advice {
  std::string why;
  std::string fix;
};

Advice advise(const Launch& launch, const Race& race) {
  const Access& access = race.access;
  const std::string name = access.variable.name();
  const bool is_local = access.variable.space == Space::local;
  const bool same_group = launch.group_of(race.earlier_item) == launch.group;
  const char* fence = is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";

  if (access.mode == Mode::read && race.earlier_mode == Mode::write &&
      alike(access.site.pointer[0], race.earlier_site.pointer[1])) {
    return {
        "Reading a value and writing it back are separate steps. Two work-items can both read the old "
        "value, and then one update is lost.",
        "Update it with an atomic such as atomic_add, or let a single work-item own each element."};
  }
  if (access.mode == Mode::write && race.earlier_mode == Mode::write && &access.site == &race.earlier_site) {
    if (race.same_value) {
      return {
          "Both write the same value, which often works, but OpenCL leaves unordered writes undefined. It "
          "also suggests that they repeat each other's work.",
          "Let a single work-item write it, or write it with atomic_xchg."};
    }
    if (is_local && access.variable.is_scalar()) {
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
  if (same_group && race.barrier_between) {
    return {fmt::format("The barrier between the two accesses does not cover {} memory.",
                        is_local ? "local" : "global"),
            fmt::format("Add {} to that barrier's flags.", fence)};
  }
  if (access.mode == Mode::atomic || race.earlier_mode == Mode::atomic) {
    return {
        "An atomic is safe only against other atomics. The plain access may come before, between or after "
        "them.",
        is_local ? fmt::format("Put barrier({}) between the plain access and the atomics.", fence)
                 : fmt::format("Set {} from the host before the launch, and read it after the launch. A "
                               "barrier orders only the work-items of one work-group.",
                               name)};
  }
  if (!same_group) {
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

void report_race(const Launch& launch, const Race& race) {
  const Access& access = race.access;
  const auto describe = [&](Finding& finding) {
    const std::string element = access.variable.element_at(race.offset);
    const std::string first =
        fmt::format("{} {} {}", launch.who(race.earlier_item), verb_for(race.earlier_mode), element);
    const std::string second = fmt::format("{} {} it", launch.who(access.item.serial), verb_for(access.mode));
    const std::string length =
        access.variable.is_scalar() ? "" : fmt::format(" (of {})", access.variable.length());
    finding.summary = fmt::format("{}{} while {}", first, length, second);
    finding.excerpts = {quote(*race.earlier_site.instruction, first),
                        quote(*access.site.instruction, second)};
    if (race.earlier_mode != Mode::write && access.mode != Mode::atomic) {
      std::swap(finding.excerpts[0], finding.excerpts[1]);
    }
    Advice advice = advise(launch, race);
    finding.why = std::move(advice.why);
    finding.fix = std::move(advice.fix);
  };
  const unsigned line = line_of(*access.site.instruction);
  const unsigned earlier_line = line_of(*race.earlier_site.instruction);
  const std::string lines = fmt::format("{} {}", std::min(line, earlier_line), std::max(line, earlier_line));
  Finding& finding = launch.report(Kind::race, lines, &access.variable, access.item.serial, describe);
  finding.indices.include(access.variable.index_at(race.offset));
  include_work_item(finding, launch.global_id(race.earlier_item));
}

}  // namespace cltally::check
