#include "check/simulate/checks/races.hpp"

#include <fmt/core.h>

namespace cltally::check {
namespace {
using Grade = Race::Grade;

/// Whether two expressions are spelled alike, as the two `a[i]` of `a[i] = a[i] + x` are.
bool alike(const llvm::Value* a, const llvm::Value* b, int depth = 8) {
  if (a == b) return true;
  const auto* first = llvm::dyn_cast<llvm::Instruction>(a);
  const auto* second = llvm::dyn_cast<llvm::Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || !first->isSameOperationAs(second)) return false;
  return std::equal(first->op_begin(), first->op_end(), second->op_begin(),
                    [&](const llvm::Value* x, const llvm::Value* y) { return alike(x, y, depth - 1); });
}

}  // namespace

Races::Races(Launch& launch) : ordering(launch), launch_(launch) {
  for (Variable& variable : launch.variables) history_by_variable_.push_back(&histories_[&variable.shadow()]);
}

void Races::visit(Cell& cell, const Access& access, bool keeps_value, std::size_t position,
                  Conflict& conflict) const {
  const auto consider = [&](const Stamp& earlier, Mode mode, bool is_harmless) {
    std::optional<Grade> grade = ordering.grade(earlier, mode, access);
    if (grade && is_harmless) grade = Grade::equal_values;
    if (grade && (conflict.earlier.site == 0 || *grade < conflict.grade))
      conflict = {earlier, mode, position, *grade};
  };
  // Whoever has written the value that others write too reads that value in any order.
  const bool reads_own_write =
      access.mode == Mode::read && ((cell.write.site != 0 && cell.write.item == access.item.serial) ||
                                    (cell.echo.site != 0 && ordering.precedes(cell.echo, access)));
  consider(cell.write, Mode::write, keeps_value || reads_own_write);
  if (access.mode != Mode::read) consider(cell.echo, Mode::write, keeps_value);
  if (access.mode != Mode::atomic && !access.site.tolerates_atomics)
    consider(cell.atomic, Mode::atomic, false);
  if (access.mode != Mode::read) {
    for (const Stamp& read : cell.reads) {
      if (access.mode == Mode::atomic && launch_.facts.sites[read.site].tolerates_atomics) continue;
      consider(read, Mode::read, keeps_value && read.follows_own_write);
    }
  }

  // An earlier access that is not ordered before this one stays, since it can race with later ones too.
  Stamp now = ordering.stamp(access);
  now.follows_own_write = reads_own_write;
  if (access.mode == Mode::write) {
    const bool is_ordered = ordering.precedes(cell.write, access);
    if (is_ordered) cell.write = now;
    cell.echo = !is_ordered && keeps_value ? now : Stamp();
  } else if (access.mode == Mode::atomic) {
    if (ordering.precedes(cell.atomic, access)) cell.atomic = now;
  } else {
    cell.reads[ordering.precedes(cell.reads[0], access) ? 0 : 1] = now;
  }
}

void Races::report(const Access& access, const Conflict& conflict) const {
  const Site& earlier = launch_.facts.sites[conflict.earlier.site];
  const auto offset = static_cast<std::int64_t>(conflict.position - access.variable.view.offset);
  const auto make = [&] {
    return describe(Race{
        .object = access.variable.object(),
        .earlier = {launch_.who(conflict.earlier.item), conflict.mode, quote(*earlier.instruction, ""), {}},
        .later = launch_.deed(access),
        .offset = offset,
        .grade = conflict.grade,
        .same_group = launch_.group_of(conflict.earlier.item) == launch_.group,
        .barrier_between = ordering.barrier_since(conflict.earlier),
        .same_site = &earlier == &access.site,
        .is_update = access.mode == Mode::read && conflict.mode == Mode::write &&
                     alike(access.site.pointer[0], earlier.pointer[1]),
        .kernel_uses_id = launch_.facts.uses_id});
  };
  const auto [first, last] = std::minmax({line_of(*access.site.instruction), line_of(*earlier.instruction)});
  Finding& finding =
      launch_.report(fmt::format("race {} {} {}", static_cast<int>(conflict.grade), first, last),
                     &access.variable, access.item.serial, make);
  finding.indices.include(access.variable.index_at(offset));
  include_work_item(finding, launch_.global_id(conflict.earlier.item));
}

bool Races::check(const Access& access, bool keeps_value) {
  History& history = *history_by_variable_[access.variable.number];
  const std::size_t end = access.position() + access.size;
  if (history.size() * page_bytes < end) history.resize((end + page_bytes - 1) / page_bytes);
  const bool whole_words = access.position() % 4 == 0 && access.size % 4 == 0;

  Conflict conflict;
  for (std::size_t position = access.position(); position < end;) {
    Page& page = history[position / page_bytes];
    if (page.empty()) page.resize(page_bytes / 4);
    if (!whole_words && page.size() < page_bytes) {
      page.resize(page_bytes);
      for (std::size_t byte = page_bytes - 1; byte > 0; --byte) page[byte] = page[byte / 4];
    }
    const std::size_t cell_bytes = page.size() == page_bytes ? 1 : 4;
    visit(page[position % page_bytes / cell_bytes], access, keeps_value, position, conflict);
    position += cell_bytes;
  }

  if (conflict.earlier.site != 0) report(access, conflict);
  ordering.synchronize(access);
  return conflict.earlier.site != 0 && conflict.grade == Grade::harmful;
}

}  // namespace cltally::check
