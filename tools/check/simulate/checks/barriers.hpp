#pragma once

#include <vector>

#include "check/simulate/checks/launch.hpp"

namespace cltally::check {

/// Checks that all work-items of a work-group wait at the same barrier.
class Barriers {
 public:
  explicit Barriers(const Launch& launch) : launch_(launch) {}

  void begin_group() { diverged_ = false; }
  void arrive(const Item& item, const llvm::Instruction& barrier);
  void release();

  /// For what Oclgrind reports about async_work_group_copy and wait_group_events.
  void report_misused_copy(const llvm::Instruction& copy, bool never_awaited) const;

 private:
  struct Queue {
    const llvm::Instruction* barrier;
    std::vector<const llvm::CallInst*>
        calls;  ///< A barrier in a function is a different one for each caller.
    std::vector<std::uint32_t> items;

    const llvm::Instruction& place() const { return calls.empty() ? *barrier : *calls.front(); }
  };
  void report(const std::vector<std::uint32_t>& absent) const;

  const Launch& launch_;
  std::vector<Queue> queues_;
  bool diverged_ = false;  ///< After that, the work-group's later barriers are out of step too.
};

}  // namespace cltally::check
