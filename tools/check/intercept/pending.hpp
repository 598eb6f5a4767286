#pragma once

#include <list>
#include <string>

#include "check/intercept/buffer.hpp"
#include "check/intercept/timeline.hpp"

namespace cltally::check {

/// The host's memory that non-blocking commands may still use. They have in fact run, so a read's result is
/// held back here, and appears when the program waits for it. Spans hold addresses.
class PendingTransfers {
 public:
  enum class Job : std::uint8_t { write, read, map_to_read, map_to_write };

  /// For a read, `before` is what the memory held before the command ran.
  void add(Job job, const Command& command, const Buffer& buffer, const Spans& memory,
           const std::string& before = {});
  /// Ends the transfers that use memory which `command` is about to use, and reports those not ordered
  /// before it.
  void make_way(const Command& command, Mode mode, const Spans& memory);
  void check_unmap(const Spans& memory);
  void check_copy_into_new_buffer(const Spans& memory);
  /// Ends those that the host knows to be complete.
  void retire();

  static std::string copy_of(const Spans& memory);

 private:
  struct Transfer {
    Job job;
    Use use;
    std::string name;
    std::string kernel;
    std::string variable;
    std::size_t hash;
    std::string result;
    std::string gauge;  ///< The finding that stands if the program ends now.
  };
  static Finding finding_for(const Transfer& transfer, EarlyHost::Act act);
  static void report(const Transfer& transfer, EarlyHost::Act act);
  static void end(const Transfer& transfer);

  std::list<Transfer> transfers_;
};

PendingTransfers& pending_transfers();

/// The program has waited for these commands.
void host_learns(const Clock& clock);

}  // namespace cltally::check
