#include "check/simulate/code/ir.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "check/simulate/code/prepare.hpp"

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

/// The parameter that receives `use`, if that is an argument to one of the program's functions.
const Argument* parameter_for(const Use& use) {
  const auto* call = dyn_cast<CallInst>(use.getUser());
  const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
  if (callee == nullptr || callee->isDeclaration() || use.getOperandNo() >= callee->arg_size())
    return nullptr;
  return callee->getArg(use.getOperandNo());
}

/// Visits what reads a variable: its loads in any function, and those of the variables that it is copied to.
template <typename Visit>
void for_each_load(const Value& variable, Visit visit) {
  ValueSet seen{&variable};
  std::vector<const Value*> pointers{&variable};
  const auto follow = [&](const Value* alias) {
    if (alias != nullptr && seen.insert(alias).second) pointers.push_back(alias);
  };
  while (!pointers.empty()) {
    const Value* pointer = pointers.back();
    pointers.pop_back();
    for (const Use& use : pointer->uses()) {
      const User* user = use.getUser();
      if (isa<LoadInst>(user)) visit(user);
      if (isa<GEPOperator, BitCastOperator>(user)) follow(user);
      if (const auto* copy = dyn_cast<MemTransferInst>(user)) follow(root_of(copy->getRawDest()));
      follow(parameter_for(use));
    }
    if (const auto* parameter = dyn_cast<Argument>(pointer)) {
      for (const User* caller : parameter->getParent()->users()) {
        if (const auto* call = dyn_cast<CallInst>(caller))
          follow(root_of(call->getArgOperand(parameter->getArgNo())));
      }
    }
  }
}

}  // namespace

void add_derived(ValueSet& derived, const Value& source) {
  constexpr unsigned global_address_space = 1;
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
      if (const auto* store = dyn_cast<StoreInst>(user)) {
        const Value* variable = root_of(store->getPointerOperand());
        if (store->getValueOperand() == value && variable != nullptr &&
            store->getPointerAddressSpace() != global_address_space) {
          for_each_load(*variable, reach);
        }
      } else if (const auto* exit = dyn_cast<ReturnInst>(user)) {
        for (const User* caller : exit->getFunction()->users()) reach(caller);
      } else if (const Argument* parameter = parameter_for(use)) {
        reach(parameter);
      } else if (!isa<LoadInst>(user) && atomic_operation(*user).empty()) {
        reach(user);  // What a load or an atomic returns comes from memory, not from its operands.
      }
    }
  }
}

ValueSet values_derived_from(const Value& source) {
  ValueSet derived;
  add_derived(derived, source);
  return derived;
}

}  // namespace cltally::check
