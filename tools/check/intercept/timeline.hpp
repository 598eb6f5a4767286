#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "check/intercept/opencl.hpp"
#include "check/intercept/spans.hpp"
#include "check/report/faults.hpp"

namespace cltally::check {

/// A command's place in time. A chain is a series of commands of which each waits for the one before.
struct Tick {
  std::uint64_t chain = 0;
  std::uint64_t number = 0;
};

/// A vector clock: for each chain that is not known to be complete, the last command that is waited for.
using Clock = std::map<std::uint64_t, std::uint64_t>;

struct Command {
  std::string name;
  unsigned queue = 0;
  Tick tick;
  Clock clock;  ///< Includes the command itself.
};

/// Bytes that a command touches. It is kept until the command is known to be complete.
struct Use {
  CommandUse by;
  Tick tick;
  Spans bytes;
};

/// Which commands OpenCL promises to run before which, and which the host knows to be complete.
/// It keeps nothing of those, so its memory does not grow with the length of the run.
class Timeline {
 public:
  Command enqueue(std::string_view call, cl_command_queue queue, std::span<const cl_event> waits);
  void attach(cl_event event, const Command& command) { events_[event] = command; }
  void add_queue(cl_command_queue queue) { queues_[queue] = {.number = ++queues_made_}; }
  void forget(const void* object);

  /// Null for a user event.
  const Command* command_of(cl_event event) const;
  Clock everything_on(cl_command_queue queue) { return queues_[queue].all; }
  /// The host has learnt that these commands are complete.
  void observe(const Clock& clock);

  bool is_complete(Tick tick) const;
  bool precedes(Tick earlier, const Command& command) const;

 private:
  struct Chain {
    std::uint64_t last = 0;
    std::uint64_t complete = 0;
  };
  struct Queue {
    unsigned number = 0;
    Clock floor{};  ///< What every later command waits for.
    Clock all{};
  };
  void join(Clock& into, const Clock& other) const;

  std::map<std::uint64_t, Chain> chains_;
  std::map<const void*, Queue> queues_;
  std::map<const void*, Command> events_;
  std::uint64_t commands_ = 0;
  unsigned queues_made_ = 0;
};

Timeline& timeline();

struct Buffer;

/// Reports an earlier command that touches these bytes with no order between the two, and remembers this one.
void check_order(Buffer& buffer, const Command& command, Mode mode, Spans bytes);

}  // namespace cltally::check
