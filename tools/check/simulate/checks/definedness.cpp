#include "check/simulate/checks/definedness.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <oclgrind/Memory.h>
#include <oclgrind/WorkItem.h>

#include "check/simulate/checks/origins.hpp"
#include "check/simulate/code/prepare.hpp"

namespace cltally::check {
namespace {
using namespace llvm;

void assign(Item& item, const Value* value, const Taint& taint) {
  if (taint) {
    item.taints[value] = taint;
  } else if (!item.taints.empty()) {
    item.taints.erase(value);
  }
}

void use(const Item& item, const Value* value, const Instruction& user, const char* how) {
  if (const Taint taint = item.taints.lookup(value)) origins().report(taint.origin, &user, how);
}

bool copies_memory(const Access& access) {
  return isa<MemTransferInst>(access.site.instruction) || access.item.simulated == nullptr;
}

}  // namespace

bool Definedness::address_is_garbage(const Site& site, bool writing, const Item& item) const {
  if (item.taints.empty()) return false;
  Taint taint = item.taints.lookup(site.pointer[writing ? 1 : 0]);
  if (!taint) taint = item.taints.lookup(site.index);
  if (taint) origins().report(taint.origin, site.instruction, "is used as an index");
  return static_cast<bool>(taint);
}

void Definedness::read(const Access& access) {
  const Shadow& shadow = access.variable.shadow();
  if (copies_memory(access)) loaded_.clear();
  if (shadow.is_defined(access.position(), access.size)) return;

  const Buffer* buffer = access.variable.view.buffer.get();
  Mark origin = buffer != nullptr && host_state().excuses(*buffer) ? follow_on : unwritten;
  loaded_.resize(access.size);
  for (std::size_t byte = 0; byte < access.size; ++byte) {
    loaded_[byte] = shadow.at(access.position() + byte);
    if (loaded_[byte] != unwritten) continue;
    if (origin == unwritten) {
      origin = origins().note_read(launch_, access, access.offset + static_cast<std::int64_t>(byte));
      if (access.variable.space != Space::private_) early_reads_[{&shadow, access.position()}] = origin;
    }
    loaded_[byte] = origin;
  }
}

Taint Definedness::stored_taint(const Access& access) const {
  const Instruction& instruction = *access.site.instruction;
  const Taints& taints = access.item.taints;
  if (taints.empty()) return {};
  const StringRef builtin = builtin_name(instruction);
  if (builtin.empty() || (builtin.startswith("vstore") && !builtin.contains("half"))) {
    return taints.lookup(instruction.getOperand(0));
  }
  for (const Value* operand : instruction.operand_values()) {
    if (const Taint taint = taints.lookup(operand)) return Taint::whole(taint.origin, access.size);
  }
  return {};
}

/// A work-item read this place before its owner had filled it. The cure is the missing barrier.
void Definedness::blame_race_for_early_reads(const Access& access) {
  const Shadow& shadow = access.variable.shadow();
  if (shadow.is_defined(access.position(), access.size)) return;
  for (std::size_t byte = 0; byte < access.size; ++byte) {
    origins().blame_race(early_reads_.lookup({&shadow, access.position() + byte}));
  }
}

void Definedness::write(const Access& access, bool races) {
  Shadow& shadow = access.variable.shadow();
  const Taint taint = copies_memory(access) ? Taint{} : stored_taint(access);
  if (races && !taint) blame_race_for_early_reads(access);
  shadow.fill(access.position(), access.size, defined);

  if (copies_memory(access)) {
    // A struct's padding travels with it, so only a later use can tell whether garbage matters.
    for (std::size_t byte = 0; byte < std::min(loaded_.size(), access.size); ++byte) {
      shadow.fill(access.position() + byte, 1, loaded_[byte]);
    }
    loaded_.clear();
    return;
  }
  if (!taint) return;
  if (Buffer* buffer = access.variable.view.buffer.get()) {
    origins().report_store(taint.origin, *access.site.instruction, *buffer, taint.computed);
    if (taint.computed) return shadow.fill(access.position(), access.size, taint.origin);
  }
  for (std::size_t byte = 0; byte < std::min(access.size, Taint::max_bytes); ++byte) {
    if (taint.bytes[byte]) shadow.fill(access.position() + byte, 1, taint.origin);
  }
}

void Definedness::update_atomically(const Access& access) {
  const Instruction& atomic = *access.site.instruction;
  if (!access.item.taints.empty()) {
    for (const Value* operand : atomic.operand_values())
      use(access.item, operand, atomic, "goes into an atomic");
  }
  read(access);
  if (loaded_.empty()) return;
  if (atomic_operation(atomic) == "xchg") {
    access.variable.shadow().fill(access.position(), access.size, defined);
    return;
  }
  origins().report(*std::max_element(loaded_.begin(), loaded_.end()), &atomic, "is updated by an atomic");
  access.variable.shadow().fill(access.position(), access.size, follow_on);
  spoil_read(access.size);
}

Taint Definedness::loaded_taint(const Instruction& instruction, std::size_t result_size) const {
  Taint taint;
  taint.origin = *std::max_element(loaded_.begin(), loaded_.end());
  if (loaded_.size() != result_size && !isa<LoadInst>(instruction)) {
    return Taint::whole(taint.origin, result_size);  // Converted on the way, from a half or a pixel.
  }
  for (std::size_t byte = 0; byte < std::min(loaded_.size(), Taint::max_bytes); ++byte) {
    taint.bytes[byte] = loaded_[byte] != defined;
  }
  return taint;
}

void Definedness::enter_call(Item& item, const CallInst& call) {
  item.calls.push_back(&call);
  const oclgrind::Memory& memory = *item.simulated->getPrivateMemory();
  for (const llvm::Argument& parameter : call.getCalledFunction()->args()) {
    const Value* passed = call.getArgOperand(parameter.getArgNo());
    assign(item, &parameter, item.taints.lookup(passed));
    if (!parameter.hasByValAttr()) continue;

    Variable& copy =
        launch_.add_private(item, parameter, item.simulated->getOperand(&parameter).getPointer(), defined);
    const std::size_t source = item.simulated->getOperand(passed).getPointer();
    if (memory.isAddressValid(source, copy.size) && memory.extractBuffer(source) < item.privates.size()) {
      copy.own_shadow.copy(0, item.privates[memory.extractBuffer(source)].own_shadow,
                           memory.extractOffset(source), copy.size);
    }
  }
}

void Definedness::executed(Item& item, const Instruction& instruction, const oclgrind::TypedValue& result) {
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (item.taints.empty()) return;
    phis_.emplace_back(phi,
                       item.taints.lookup(phi->getIncomingValueForBlock(item.simulated->getPreviousBlock())));
    if (isa<PHINode>(phi->getNextNode())) return;
    for (const auto& [value, taint] : phis_) assign(item, value, taint);
    return phis_.clear();
  }
  if (!loaded_.empty()) {
    if (result.size != 0) assign(item, &instruction, loaded_taint(instruction, result.size * result.num));
    return loaded_.clear();
  }

  switch (instruction.getOpcode()) {
    case Instruction::Alloca:
      launch_.add_private(item, instruction, result.getPointer(), unwritten);
      return;
    case Instruction::Freeze:
      if (!isa<Constant>(instruction.getOperand(0)) || !instruction.hasMetadata(variable_metadata)) break;
      return assign(
          item, &instruction,
          Taint::whole(origins().note_unset_variable(launch_, instruction, item), result.size * result.num));
    case Instruction::Call: {
      const Function* callee = cast<CallInst>(instruction).getCalledFunction();
      if (callee != nullptr && !callee->isDeclaration()) return enter_call(item, cast<CallInst>(instruction));
      if (item.taints.empty() || builtin_name(instruction) != "printf") break;
      for (const Value* operand : instruction.operand_values()) use(item, operand, instruction, "is printed");
      return;
    }
    case Instruction::Ret:
      if (item.calls.empty()) return;
      if (instruction.getNumOperands() > 0)
        assign(item, item.calls.back(), item.taints.lookup(instruction.getOperand(0)));
      return item.calls.pop_back();
    case Instruction::Br:
    case Instruction::Switch:
      if (!item.taints.empty()) use(item, instruction.getOperand(0), instruction, "decides a branch");
      return;
    default:
      break;
  }
  if (!item.taints.empty() && result.size != 0) {
    assign(item, &instruction, propagate(instruction, item.taints, *item.simulated));
  }
}

}  // namespace cltally::check
