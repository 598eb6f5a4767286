// What the faulty driver knows of the objects and commands that have passed through it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cltally/opencl.hpp"

namespace cltally::test::driver {

struct Object {
  const char* kind = "";
  std::int64_t references = 1;
  /// Of a buffer.
  std::uint64_t bytes = 0;
  /// Of an event, its command's number; of a queue, the number of the last command at its latest flush.
  std::uint64_t command = 0;
  /// Of an event.
  const void* queue = nullptr;
  /// Of an event, or of an in-order queue that runs nothing more.
  bool cancelled = false;
  bool in_order = false;
};

struct Trap {
  bool cancels;
  std::uint64_t skipped;
  std::string word;
};

struct Ledger {
  /// Whether this call is the one to fail.
  bool springs_trap(std::string_view function, bool cancels);
  void retain(const void* handle);
  void release(const void* handle);
  /// Checks the wait list. Returns whether the command is cancelled.
  bool admit_command(std::string_view function, cl_command_queue queue, std::span<const cl_event> waits);
  void flush(const void* queue);
  /// Notes a wait that succeeded. Returns whether the event is cancelled.
  bool await(cl_event event);

  std::mutex mutex;
  std::map<const void*, Object> objects;
  std::optional<Trap> trap;
  std::optional<std::string> failed;
  std::optional<std::uint64_t> memory_limit;
  unsigned disguised_query = 0;
  std::optional<std::size_t> group_limit;
  std::function<void()> before_build;
  std::uint64_t commands = 0;
  std::uint64_t awaited = 0;
  std::vector<std::string> violations;
};

/// Holds the ledger's lock, for one expression or a block.
class LockedLedger {
 public:
  LockedLedger();
  Ledger* operator->() const { return &ledger_; }

 private:
  Ledger& ledger_;
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace cltally::test::driver
