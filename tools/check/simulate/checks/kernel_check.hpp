#pragma once

#include "check/simulate/checks/barriers.hpp"
#include "check/simulate/checks/coverage.hpp"
#include "check/simulate/checks/definedness.hpp"
#include "check/simulate/checks/races.hpp"

namespace cltally::check {

/// Takes one launch's events through the checks, most basic first. An access that fails one is kept from
/// the later ones, which is what holds follow-on findings back.
class KernelCheck {
 public:
  KernelCheck(const oclgrind::KernelInvocation& invocation, std::shared_ptr<QueuedLaunch> queued,
              const Buffers& buffers, const oclgrind::Memory& global);

  void begin_group(const oclgrind::WorkGroup& group);
  void begin_item(const oclgrind::WorkItem& item) { launch_.begin_item(item); }
  /// `item` is null for an async copy. `data` is what a plain write stores.
  void access(const oclgrind::Memory& memory, const oclgrind::WorkItem* item, Mode mode, std::size_t address,
              std::size_t size, const std::uint8_t* data = nullptr);
  bool admits_image_call(const oclgrind::WorkItem& item, std::size_t result_size);
  void executed(const oclgrind::WorkItem& item, const llvm::Instruction& instruction,
                const Operation* operation, const oclgrind::TypedValue& result);
  void barrier(std::uint32_t fences);
  void simulator_says(llvm::StringRef headline);
  void finish() { coverage_.finish(); }

 private:
  struct AsyncCopy {
    const Site* site;
    std::array<Variable*, 2> variable;  ///< Source and destination.
  };
  void note_async_copy(Item& item, const llvm::Instruction& call);
  const AsyncCopy* async_copy_at(const oclgrind::Memory& memory, std::size_t address, bool writing) const;
  void check(const Access& access, const std::uint8_t* present, const std::uint8_t* data);

  Launch launch_;
  Journal::During during_;
  Races races_;
  Definedness definedness_;
  Barriers barriers_;
  Coverage coverage_;
  const oclgrind::Memory& global_;
  std::vector<AsyncCopy> async_copies_;
  std::uint64_t group_instructions_ = 0;
  bool misaligned_ = false;
  bool read_failed_ = false;
};

}  // namespace cltally::check
