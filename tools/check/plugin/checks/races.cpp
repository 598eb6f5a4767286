#include "check/plugin/checks/races.hpp"

#include "check/plugin/checks/race_report.hpp"

namespace cltally::check {

Races::Races(Launch& launch) : ordering(launch), launch_(launch) {
  for (Variable& variable : launch.variables) history_by_variable_.push_back(&histories_[&variable.shadow()]);
}

void Races::visit(Cell& cell, const Access& access, std::size_t position, Conflict& conflict) const {
  const auto consider = [&](const Stamp& earlier, Mode mode) {
    if (conflict.earlier.site == 0 && !ordering.precedes(earlier, access))
      conflict = {earlier, mode, position};
  };
  consider(cell.write, Mode::write);
  if (access.mode != Mode::atomic && !access.site.tolerates_atomics) consider(cell.atomic, Mode::atomic);
  if (access.mode != Mode::read) {
    for (const Stamp& read : cell.reads) {
      if (access.mode == Mode::atomic && launch_.facts.sites[read.site].tolerates_atomics) continue;
      consider(read, Mode::read);
    }
  }

  // An earlier access that is not ordered before this one stays, since it can race with later ones too.
  const Stamp now = ordering.stamp(access);
  if (access.mode == Mode::write) {
    if (ordering.precedes(cell.write, access)) cell.write = now;
  } else if (access.mode == Mode::atomic) {
    if (ordering.precedes(cell.atomic, access)) cell.atomic = now;
  } else {
    cell.reads[ordering.precedes(cell.reads[0], access) ? 0 : 1] = now;
  }
}

bool Races::check(const Access& access, bool rewrites_same_value) {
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
    visit(page[position % page_bytes / cell_bytes], access, position, conflict);
    position += cell_bytes;
  }

  if (conflict.earlier.site != 0) {
    report_race(launch_,
                {.access = access,
                 .earlier_site = launch_.facts.sites[conflict.earlier.site],
                 .earlier_item = conflict.earlier.item,
                 .earlier_mode = conflict.mode,
                 .offset = static_cast<std::int64_t>(conflict.position - access.variable.view.offset),
                 .barrier_between = ordering.barrier_since(conflict.earlier),
                 .same_value = rewrites_same_value});
  }
  ordering.synchronize(access);
  return conflict.earlier.site != 0;
}

}  // namespace cltally::check
