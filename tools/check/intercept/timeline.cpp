#include "check/intercept/timeline.hpp"

#include <fmt/core.h>

#include "check/intercept/buffer.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

/// Beyond this many for one buffer, the oldest is forgotten.
constexpr std::size_t most_uses = 256;

void report(const Buffer& buffer, const Use& earlier, const CommandUse& later, Span bytes) {
  // Launches differ in their numbers, but one missing wait in a loop is one fault.
  const auto unnumbered = [](const std::string& name) { return name.substr(name.rfind(' ') + 1); };
  const auto [first, second] = std::minmax({unnumbered(earlier.by.command), unnumbered(later.command)});
  journal().record(fmt::format("order {} {}", first, second), [&] {
    Finding finding = describe(UnorderedCommands{earlier.by, later, buffer.name(), bytes.begin, bytes.end});
    finding.kernel = buffer.role.kernel;
    finding.variable = buffer.role.variable;
    if (!later.command.starts_with("launch") && earlier.by.command.starts_with("launch"))
      finding.launch = buffer.role.launch;
    return finding;
  });
}

}  // namespace

Timeline& timeline() {
  static auto& instance = *new Timeline;
  return instance;
}

void Timeline::join(Clock& into, const Clock& other) const {
  for (const auto& [chain, number] : other) {
    if (!is_complete({chain, number})) into[chain] = std::max(into[chain], number);
  }
}

Command Timeline::enqueue(std::string_view call, cl_command_queue queue, std::span<const cl_event> waits) {
  Queue& state = queues_[queue];
  const bool is_barrier = call.starts_with("clEnqueueBarrier") || call == "clEnqueueWaitForEvents";
  const bool waits_for_all = waits.empty() && (is_barrier || call.starts_with("clEnqueueMarker"));
  Command command{std::string(call), state.number, {++commands_, commands_}, {}};
  join(command.clock, waits_for_all ? state.all : state.floor);
  for (cl_event event : waits) {
    if (const Command* awaited = command_of(event)) join(command.clock, awaited->clock);
  }

  // Continuing a chain, where possible, keeps the clocks short.
  for (const auto& [chain, number] : command.clock) {
    if (chains_.at(chain).last == number) command.tick.chain = chain;
  }
  command.clock[command.tick.chain] = chains_[command.tick.chain].last = command.tick.number;

  const auto properties = query<cl_bitfield>(driver().clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if (is_barrier || (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) state.floor = command.clock;
  // Pruning at every power of two costs a constant for each command.
  if (const std::size_t size = state.all.size(); (size & (size - 1)) == 0) {
    std::erase_if(state.all, [&](const auto& entry) { return is_complete({entry.first, entry.second}); });
  }
  join(state.all, command.clock);
  return command;
}

void Timeline::forget(const void* object) {
  events_.erase(object);
  queues_.erase(object);
}

const Command* Timeline::command_of(cl_event event) const {
  const auto entry = events_.find(event);
  return entry == events_.end() ? nullptr : &entry->second;
}

void Timeline::observe(const Clock& clock) {
  for (const auto& [id, number] : clock) {
    const auto chain = chains_.find(id);
    if (chain == chains_.end()) continue;
    chain->second.complete = std::max(chain->second.complete, number);
    if (chain->second.complete == chain->second.last) chains_.erase(chain);
  }
}

bool Timeline::is_complete(Tick tick) const {
  const auto chain = chains_.find(tick.chain);
  return chain == chains_.end() || tick.number <= chain->second.complete;
}

bool Timeline::precedes(Tick earlier, const Command& command) const {
  const auto awaited = command.clock.find(earlier.chain);
  return (awaited != command.clock.end() && earlier.number <= awaited->second) || is_complete(earlier);
}

void check_order(Buffer& buffer, const Command& command, Mode mode, Spans bytes) {
  bytes.tidy();
  if (bytes.empty()) return;
  CommandUse now{command.name, command.queue, mode};
  bool is_reported = false;
  std::erase_if(buffer.uses, [&](const Use& earlier) {
    if (timeline().is_complete(earlier.tick)) return true;
    if (timeline().precedes(earlier.tick, command)) {
      // Whatever would clash with the earlier use clashes with this one too.
      return (mode == Mode::write || mode == earlier.by.mode) && bytes.covers(earlier.bytes);
    }
    if (is_reported || (mode == earlier.by.mode && mode != Mode::write)) return false;
    if (const std::optional<Span> both = bytes.overlap(earlier.bytes)) {
      report(buffer, earlier, now, *both);
      is_reported = true;
    }
    return false;
  });
  if (buffer.uses.size() == most_uses) buffer.uses.erase(buffer.uses.begin());
  buffer.uses.push_back({std::move(now), command.tick, std::move(bytes)});
}

}  // namespace cltally::check
