#include "check/plugin/code/ir.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "check/plugin/code/prepare.hpp"

namespace cltally::check {
using namespace llvm;

StringRef plain_name(StringRef mangled) {
  StringRef name = mangled;
  std::size_t length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length)) return mangled;
  return name.take_front(length);
}

StringRef builtin_name(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
  return callee != nullptr && callee->isDeclaration() ? plain_name(callee->getName()) : "";
}

StringRef atomic_operation(const Value& value) {
  StringRef name = builtin_name(value);
  return name.consume_front("atomic_") || name.consume_front("atom_") ? name : "";
}

std::vector<const Function*> functions_reached(const Function& kernel) {
  std::vector<const Function*> reached{&kernel};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Instruction& instruction : instructions(*reached[next])) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
      if (callee != nullptr && !is_contained(reached, callee)) reached.push_back(callee);
    }
  }
  return reached;
}

const Value* pointer_of(const Instruction& instruction, bool writing) {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) return pointer;
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    return writing ? copy->getRawDest() : copy->getRawSource();
  }
  const StringRef builtin = builtin_name(instruction);
  if (builtin.empty() || builtin == "printf") return nullptr;
  if (builtin.startswith("async_work_group")) return instruction.getOperand(writing ? 0 : 1);
  if (builtin == "wait_group_events") return nullptr;
  for (const Value* argument : cast<CallInst>(instruction).args()) {
    if (argument->getType()->isPointerTy()) return argument;
  }
  return nullptr;
}

const Value* root_of(const Value* pointer) {
  if (pointer == nullptr) return nullptr;
  SmallVector<const Value*, 2> roots;
  getUnderlyingObjects(pointer, roots, nullptr, 0);
  return roots.size() == 1 && isa<Argument, GlobalVariable, AllocaInst>(roots.front()) ? roots.front()
                                                                                       : nullptr;
}

std::string source_name(const Value& variable) {
  if (const auto* instruction = dyn_cast<Instruction>(&variable)) {
    if (const MDNode* name = instruction->getMetadata(variable_metadata)) {
      return cast<MDString>(name->getOperand(0))->getString().str();
    }
  } else if (const auto* global = dyn_cast<GlobalVariable>(&variable)) {
    SmallVector<DIGlobalVariableExpression*, 1> descriptions;
    global->getDebugInfo(descriptions);
    if (!descriptions.empty()) return descriptions.front()->getVariable()->getName().str();
  }
  return variable.getName().str();
}

namespace {

/// Visits what reads a variable: its loads, and those of the variables that it is copied to.
template <typename Visit>
void for_each_load(const Value& variable, Visit visit) {
  ValueSet seen{&variable};
  std::vector<const Value*> pointers{&variable};
  while (!pointers.empty()) {
    const Value* pointer = pointers.back();
    pointers.pop_back();
    for (const User* user : pointer->users()) {
      if (isa<LoadInst>(user)) visit(user);
      const Value* next = isa<GEPOperator, BitCastOperator>(user) ? user : nullptr;
      if (const auto* copy = dyn_cast<MemTransferInst>(user)) next = root_of(copy->getRawDest());
      if (next != nullptr && seen.insert(next).second) pointers.push_back(next);
    }
  }
}

}  // namespace

ValueSet values_derived_from(const Value& source) {
  constexpr unsigned global_address_space = 1;
  ValueSet derived;
  std::vector<const Value*> pending;
  const auto reach = [&](const Value* value) {
    if (derived.insert(value).second) pending.push_back(value);
  };
  reach(&source);
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const Use& use : value->uses()) {
      const User* user = use.getUser();
      const auto* call = dyn_cast<CallInst>(user);
      const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
      if (const auto* store = dyn_cast<StoreInst>(user)) {
        const Value* variable = root_of(store->getPointerOperand());
        if (store->getValueOperand() == value && variable != nullptr &&
            store->getPointerAddressSpace() != global_address_space) {
          for_each_load(*variable, reach);
        }
      } else if (const auto* exit = dyn_cast<ReturnInst>(user)) {
        for (const User* caller : exit->getFunction()->users()) reach(caller);
      } else if (callee != nullptr && !callee->isDeclaration()) {
        if (use.getOperandNo() < callee->arg_size()) reach(callee->getArg(use.getOperandNo()));
      } else if (!isa<LoadInst>(user) && atomic_operation(*user).empty()) {
        reach(user);  // What a load or an atomic returns comes from memory, not from its operands.
      }
    }
  }
  return derived;
}

}  // namespace cltally::check
