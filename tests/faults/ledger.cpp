#include "ledger.hpp"

#include <algorithm>
#include <utility>

#include "faulty_driver.hpp"

namespace cltally::test::driver {
namespace {

Ledger& the_ledger() {
  static Ledger ledger;
  return ledger;
}

}  // namespace

LockedLedger::LockedLedger() : ledger_(the_ledger()), lock_(ledger_.mutex) {}

bool Ledger::springs_trap(std::string_view function, bool cancels) {
  if (!trap || trap->cancels != cancels || function.find(trap->word) == std::string_view::npos) return false;
  if (trap->skipped-- != 0) return false;
  trap.reset();
  failed = function;
  return true;
}

void Ledger::retain(const void* handle) {
  const auto found = objects.find(handle);
  if (found == objects.end()) {
    violations.emplace_back("retained a dead object");
  } else {
    ++found->second.references;
  }
}

void Ledger::release(const void* handle) {
  const auto found = objects.find(handle);
  if (found == objects.end()) {
    violations.emplace_back("released a dead object");
  } else if (--found->second.references == 0) {
    objects.erase(found);
  }
}

bool Ledger::admit_command(std::string_view function, cl_command_queue queue,
                           std::span<const cl_event> waits) {
  ++commands;
  Object& own = objects.at(queue);
  bool cancelled = springs_trap(function, true) || own.cancelled;
  for (cl_event wait : waits) {
    const auto event = objects.find(wait);
    if (event == objects.end()) {
      violations.push_back(std::string(function) + " waits for a dead event");
      continue;
    }
    cancelled = cancelled || event->second.cancelled;
    const auto origin = objects.find(event->second.queue);
    if (origin != objects.end() && origin->first != queue && origin->second.command < event->second.command) {
      violations.push_back(std::string(function) + " waits for another queue, which was not flushed");
    }
  }
  own.cancelled = cancelled && own.in_order;
  return cancelled;
}

void Ledger::flush(const void* queue) {
  if (const auto found = objects.find(queue); found != objects.end()) found->second.command = commands;
}

bool Ledger::await(cl_event event) {
  const Object& object = objects.at(event);
  flush(object.queue);
  awaited = std::max(awaited, object.command);
  return object.cancelled;
}

void refuse_call(std::uint64_t skipped, const std::string& word) {
  LockedLedger()->trap = {false, skipped, word};
}
void cancel_command(std::uint64_t skipped) { LockedLedger()->trap = {true, skipped, ""}; }

std::optional<std::string> disarm() {
  const LockedLedger ledger;
  ledger->trap.reset();
  for (auto& [handle, object] : ledger->objects) object.cancelled = object.cancelled && !object.in_order;
  return std::exchange(ledger->failed, std::nullopt);
}

void limit_memory(std::optional<std::uint64_t> bytes) { LockedLedger()->memory_limit = bytes; }
void limit_groups(std::optional<std::size_t> size) { LockedLedger()->group_limit = size; }
void before_next_build(std::function<void()> action) { LockedLedger()->before_build = std::move(action); }
void disguise(unsigned query) { LockedLedger()->disguised_query = query; }

std::map<std::string, std::int64_t> references() {
  const LockedLedger ledger;
  std::map<std::string, std::int64_t> counts;
  for (const auto& [handle, object] : ledger->objects) counts[object.kind] += object.references;
  return counts;
}

std::uint64_t buffer_bytes() {
  const LockedLedger ledger;
  std::uint64_t bytes = 0;
  for (const auto& [handle, object] : ledger->objects) bytes += object.bytes;
  return bytes;
}

std::uint64_t commands() { return LockedLedger()->commands; }

bool is_idle() {
  const LockedLedger ledger;
  return ledger->awaited == ledger->commands;
}

std::vector<std::string> take_violations() { return std::exchange(LockedLedger()->violations, {}); }

}  // namespace cltally::test::driver
