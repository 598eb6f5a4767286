#pragma once

#include <utility>
#include <vector>

#include "check/simulate/checks/launch.hpp"

namespace oclgrind {
struct TypedValue;
}

namespace cltally::check {

/// Follows garbage from uninitialised memory through registers and memory to where it matters:
/// a branch, an address, an atomic or a buffer.
class Definedness {
 public:
  explicit Definedness(Launch& launch) : launch_(launch) {}

  /// Reports garbage in an address, and returns whether there is any.
  bool address_is_garbage(const Site& site, bool writing, const Item& item) const;
  /// The current read is faulty, so nothing computed from it should be reported as well.
  void spoil_read(std::size_t size) { loaded_.assign(size, follow_on); }

  void read(const Access& access);
  void write(const Access& access, bool races);
  void update_atomically(const Access& access);
  void executed(Item& item, const llvm::Instruction& instruction, const oclgrind::TypedValue& result);

 private:
  Taint stored_taint(const Access& access) const;
  Taint loaded_taint(const llvm::Instruction& instruction, std::size_t result_size) const;
  void enter_call(Item& item, const llvm::CallInst& call);
  void blame_race_for_early_reads(const Access& access);

  Launch& launch_;
  std::vector<Mark> loaded_;  ///< What the current instruction has read; empty if all was defined.
  std::vector<std::pair<const llvm::Value*, Taint>> phis_;  ///< A block's phis take effect together.
  /// The origin of the garbage last read from each place, by allocation and position.
  llvm::DenseMap<std::pair<const Shadow*, std::size_t>, Mark> early_reads_;
};

}  // namespace cltally::check
