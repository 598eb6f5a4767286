#include "check/simulate/checks/kernel_check.hpp"

#include <fmt/core.h>
#include <oclgrind/Memory.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

#include <cstring>
#include <utility>

#include "check/simulate/checks/arithmetic.hpp"
#include "check/simulate/checks/bounds.hpp"
#include "check/simulate/checks/images.hpp"
#include "check/simulate/checks/origins.hpp"
#include "check/simulate/oclgrind_internals.hpp"

namespace cltally::check {
namespace {

constexpr std::uint32_t instructions_between_clean_ups = 1 << 14;

/// A work-group that runs for longer is taken to be in an endless loop.
constexpr std::uint64_t instruction_limit = 300'000'000;

[[noreturn]] void stop_endless_group(const Launch& launch, const Item& item, const llvm::Instruction& at) {
  journal().add_obstacle(
      "endless",
      fmt::format("timed out in kernel {}: work-group {} ran {} and {} is still near line {}. The loop is "
                  "endless or too long to simulate, or it waits for a work-item that runs later",
                  launch.kernel, launch.group, counted(instruction_limit, "instruction"),
                  launch.who(item.serial), line_of(at)));
  std::fflush(nullptr);
  std::_Exit(2);
}

}  // namespace

KernelCheck::KernelCheck(const oclgrind::KernelInvocation& invocation, std::shared_ptr<QueuedLaunch> queued,
                         const Buffers& buffers, const oclgrind::Memory& global)
    : launch_(invocation, std::move(queued), buffers, global),
      during_(*launch_.queued),
      races_(launch_),
      definedness_(launch_),
      barriers_(launch_),
      coverage_(launch_),
      global_(global) {
  origins().begin_launch();
}

void KernelCheck::begin_group(const oclgrind::WorkGroup& group) {
  launch_.begin_group(group);
  races_.ordering.begin_group();
  barriers_.begin_group();
  async_copies_.clear();
  group_instructions_ = 0;
}

void KernelCheck::access(const oclgrind::Memory& memory, const oclgrind::WorkItem* simulated, Mode mode,
                         std::size_t address, std::size_t size, const std::uint8_t* data) {
  const bool writing = mode != Mode::read;
  const bool misaligned = std::exchange(misaligned_, false);
  Item& item = launch_.item_of(simulated);
  const AsyncCopy* copy = simulated == nullptr ? async_copy_at(memory, address, writing) : nullptr;
  if (simulated == nullptr && copy == nullptr) return;
  const Site& site =
      copy != nullptr ? *copy->site : launch_.facts.site_of(simulated->getCurrentInstruction());
  if (site.instruction == nullptr) return;  // printf reading its format.
  Variable* variable = copy != nullptr ? copy->variable[writing ? 1 : 0]
                                       : launch_.variable_for(site, writing, item, memory, address);

  if (definedness_.address_is_garbage(site, writing, item)) {
    // Nobody knows which elements the write was meant for.
    if (writing && variable != nullptr)
      variable->shadow().fill(variable->view.offset, variable->size, defined);
  } else if (variable == nullptr) {
    report_wild_pointer(launch_, site, item, mode);
  } else {
    const Access access{site, item, *variable, mode, static_cast<std::int64_t>(address - variable->address),
                        size};
    if (check_bounds(launch_, access)) {
      if (misaligned) report_misalignment(launch_, access);
      return check(access, static_cast<const std::uint8_t*>(memory.getPointer(address)), data);
    }
  }
  if (mode != Mode::write) {
    definedness_.spoil_read(size);
    read_failed_ = simulated != nullptr && !memory.isAddressValid(address, size);
  }
}

bool KernelCheck::admits_image_call(const oclgrind::WorkItem& simulated, std::size_t result_size) {
  Item& item = launch_.item_of(&simulated);
  const Site& site = launch_.facts.site_of(simulated.getCurrentInstruction());
  if (!definedness_.address_is_garbage(site, false, item) && check_image_call(launch_, item, site))
    return true;
  definedness_.spoil_read(result_size);
  read_failed_ = true;
  return false;
}

void KernelCheck::check(const Access& access, const std::uint8_t* present, const std::uint8_t* data) {
  if (access.variable.space == Space::global) {
    check_permission(launch_, access);
    coverage_.note(access);
  }
  bool races = false;
  if (access.variable.space != Space::private_) {
    races = races_.check(access, data != nullptr &&
                                     access.variable.shadow().is_defined(access.position(), access.size) &&
                                     present != nullptr && std::memcmp(data, present, access.size) == 0);
  }
  switch (access.mode) {
    case Mode::read:
      return definedness_.read(access);
    case Mode::write:
      return definedness_.write(access, races);
    case Mode::atomic:
      return definedness_.update_atomically(access);
  }
}

void KernelCheck::executed(const oclgrind::WorkItem& simulated, const llvm::Instruction& instruction,
                           const Operation* operation, const oclgrind::TypedValue& result) {
  Item& item = launch_.item_of(&simulated);
  // Oclgrind leaves the result of a failed read to chance, and the report must repeat.
  if (std::exchange(read_failed_, false) && result.size != 0)
    std::memset(result.data, 0, result.size * result.num);
  definedness_.executed(item, instruction, result);
  if (operation != nullptr) check_arithmetic(launch_, item, *operation, instruction, result);
  if (llvm::isa<llvm::CallInst>(instruction)) {
    if (launch_.facts.fences.contains(&instruction)) races_.ordering.fence(item);
    if (launch_.facts.barriers.contains(&instruction)) barriers_.arrive(item, instruction);
    if (launch_.facts.async_copies.contains(&instruction)) note_async_copy(item, instruction);
  }
  if (++item.instructions % instructions_between_clean_ups == 0) free_old_results(simulated);
  if (++group_instructions_ > instruction_limit && line_of(instruction) != 0) {
    stop_endless_group(launch_, item, instruction);
  }
}

void KernelCheck::barrier(std::uint32_t fences) {
  barriers_.release();
  races_.ordering.barrier((fences & CLK_LOCAL_MEM_FENCE) != 0, (fences & CLK_GLOBAL_MEM_FENCE) != 0);
}

void KernelCheck::note_async_copy(Item& item, const llvm::Instruction& call) {
  AsyncCopy copy{&launch_.facts.site_of(&call), {}};
  for (const unsigned end : {0U, 1U}) {
    const llvm::Value* pointer = copy.site->pointer[end];
    const bool is_local = pointer->getType()->getPointerAddressSpace() == oclgrind::AddrSpaceLocal;
    copy.variable[end] = launch_.variable_for(
        *copy.site, end == 1, item, is_local ? *item.simulated->getWorkGroup()->getLocalMemory() : global_,
        item.simulated->getOperand(pointer).getPointer());
  }
  std::erase_if(async_copies_,
                [&](auto& known) { return known.site == copy.site && known.variable == copy.variable; });
  async_copies_.push_back(copy);
}

/// Oclgrind makes the copies at wait_group_events, without saying which call they come from.
const KernelCheck::AsyncCopy* KernelCheck::async_copy_at(const oclgrind::Memory& memory, std::size_t address,
                                                         bool writing) const {
  const Space space = &memory == &global_ ? Space::global : Space::local;
  const AsyncCopy* nearest = nullptr;
  for (const AsyncCopy& copy : llvm::reverse(async_copies_)) {
    const Variable* variable = copy.variable[writing ? 1 : 0];
    if (variable == nullptr || variable->space != space) continue;
    if (address - variable->address < variable->size) return &copy;
    const std::size_t half_range = memory.extractOffset(~std::size_t{0}) / 2;
    if (nearest == nullptr &&
        memory.extractBuffer(address + half_range) == memory.extractBuffer(variable->address)) {
      nearest = &copy;
    }
  }
  return nearest;
}

/// Takes up the faults that only the simulator's core can see.
void KernelCheck::simulator_says(llvm::StringRef headline) {
  if (headline.contains("not aligned") || headline.contains("Unaligned")) {
    misaligned_ = true;  // The access follows.
  } else if (!async_copies_.empty() && (headline.contains("async copy") || headline.contains("wait event") ||
                                        headline.contains("without waiting"))) {
    barriers_.report_misused_copy(*async_copies_.back().site->instruction,
                                  headline.contains("without waiting"));
  }
}

}  // namespace cltally::check
