#include "check/simulate/code/prepare.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <oclgrind/WorkItem.h>

#include <map>

#include "check/simulate/code/intrinsics.hpp"
#include "check/simulate/code/ir.hpp"
#include "check/simulate/code/source.hpp"

namespace cltally::check {
namespace {
using namespace llvm;

template <typename T>
std::vector<T*> all_of_type(Function& function) {
  std::vector<T*> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* match = dyn_cast<T>(&instruction)) found.push_back(match);
  }
  return found;
}

/// Clang reads `p->x` by loading the whole vector, which would look like a race with a write to `p->y`.
void narrow_to_used_lanes(LoadInst* load) {
  auto* type = dyn_cast<FixedVectorType>(load->getType());
  if (type == nullptr || !load->hasOneUse() || load->getPointerAddressSpace() == 0) return;
  auto* user = cast<Instruction>(load->user_back());
  IRBuilder<> builder(load);
  const auto load_lane = [&](std::uint64_t lane) {
    Value* address = builder.Insert(GetElementPtrInst::Create(type, load->getPointerOperand(),
                                                              {builder.getInt64(0), builder.getInt64(lane)}));
    return builder.CreateAlignedLoad(type->getElementType(), address,
                                     commonAlignment(load->getAlign(), type->getScalarSizeInBits() / 8),
                                     load->isVolatile());
  };

  Value* narrowed = nullptr;
  if (isa<ExtractElementInst>(user) && isa<ConstantInt>(user->getOperand(1))) {
    narrowed = load_lane(cast<ConstantInt>(user->getOperand(1))->getZExtValue());
  } else if (auto* shuffle = dyn_cast<ShuffleVectorInst>(user)) {
    const ArrayRef<int> lanes = shuffle->getShuffleMask();
    if (!isa<UndefValue>(shuffle->getOperand(1)) || lanes.size() * 2 > type->getNumElements()) return;
    narrowed = Constant::getNullValue(shuffle->getType());
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      if (lanes[i] >= 0) narrowed = builder.CreateInsertElement(narrowed, load_lane(lanes[i]), i);
    }
  } else {
    return;
  }
  user->replaceAllUsesWith(narrowed);
  user->eraseFromParent();
  load->eraseFromParent();
}

/// True for `p->x = v` and `p->xy = v`, which Oclgrind rightly turns into stores of those lanes alone.
bool assigns_some_lanes(const StoreInst& store) {
  const auto* value = dyn_cast<Instruction>(store.getValueOperand());
  if (value == nullptr || !isa<InsertElementInst, ShuffleVectorInst>(value)) return false;
  const auto* old = dyn_cast<LoadInst>(value->getOperand(0));
  return old != nullptr && old->getPointerOperand() == store.getPointerOperand();
}

/// Names each private variable, and gives those bound for registers a marked first value.
std::vector<Instruction*> mark_variables(Function& function) {
  std::vector<Instruction*> unset_values;
  for (DbgDeclareInst* declaration : all_of_type<DbgDeclareInst>(function)) {
    auto* slot = dyn_cast_or_null<AllocaInst>(declaration->getAddress());
    if (slot != nullptr) {
      LLVMContext& context = function.getContext();
      MDNode* name = MDNode::get(context, MDString::get(context, declaration->getVariable()->getName()));
      slot->setMetadata(variable_metadata, name);
      if (isAllocaPromotable(slot) && !declaration->getVariable()->isParameter()) {
        IRBuilder<> builder(declaration);
        auto* unset =
            cast<Instruction>(builder.CreateFreeze(Constant::getNullValue(slot->getAllocatedType())));
        unset->setMetadata(variable_metadata, name);
        builder.CreateStore(unset, slot);
        unset_values.push_back(unset);
      }
    }
    declaration->eraseFromParent();
  }
  return unset_values;
}

void prepare(Function& function) {
  for (LoadInst* load : all_of_type<LoadInst>(function)) narrow_to_used_lanes(load);
  SmallPtrSet<StoreInst*, 8> lane_assignments;
  const std::vector<Instruction*> unset_values = mark_variables(function);
  for (StoreInst* store : all_of_type<StoreInst>(function)) {
    if (assigns_some_lanes(*store)) lane_assignments.insert(store);
  }

  std::vector<AllocaInst*> slots = all_of_type<AllocaInst>(function);
  std::erase_if(slots, [](const AllocaInst* slot) { return !isAllocaPromotable(slot); });
  DominatorTree dominators(function);
  PromoteMemToReg(slots, dominators);
  for (Instruction* unset : unset_values) {
    if (unset->use_empty()) unset->eraseFromParent();
  }

  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);

  // Oclgrind splits any store of an assembled vector, and sometimes wrongly. A `freeze` hides it.
  for (StoreInst* store : all_of_type<StoreInst>(function)) {
    if (isa<InsertElementInst, ShuffleVectorInst>(store->getValueOperand()) &&
        !lane_assignments.contains(store)) {
      store->setOperand(0, IRBuilder<>(store).CreateFreeze(store->getValueOperand()));
    }
  }
}

bool oclgrind_provides(const Function& function) {
  const std::string name = plain_name(function.getName()).str();
  return oclgrind::workItemBuiltins.contains(name) ||
         any_of(oclgrind::workItemPrefixBuiltins, [&](auto& entry) { return name.starts_with(entry.first); });
}

BuildNotes take_notes(Function& kernel) {
  BuildNotes notes;
  notes.declarations[""] = quote_signature(kernel, "");
  for (const DbgDeclareInst* declaration : all_of_type<DbgDeclareInst>(kernel)) {
    const DILocalVariable& variable = *declaration->getVariable();
    if (variable.isParameter())
      notes.declarations.try_emplace(variable.getName().str(), quote(*declaration, ""));
  }
  for (const Function* function : functions_reached(kernel)) {
    if (function->isDeclaration() && !oclgrind_provides(*function)) {
      notes.missing_function = function->getName();
    }
  }
  // Oclgrind charges kernel `scan` for the local arrays of kernel `scan_tail` too.
  for (const GlobalVariable& variable : kernel.getParent()->globals()) {
    StringRef name = variable.getName();
    if (variable.getAddressSpace() == oclgrind::AddrSpaceLocal && name.consume_front(kernel.getName()) &&
        !name.startswith(".")) {
      notes.overcounted_local_bytes += oclgrind::getTypeSize(variable.getValueType());
    }
  }
  return notes;
}

}  // namespace

BuildNotes& build_notes(const std::string& kernel) {
  static auto& notes = *new std::map<std::string, BuildNotes>;
  return notes[kernel];
}

void prepare(llvm::Module& module) {
  embed_source_everywhere(module);
  for (Function& function : module) lower_intrinsics(function);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL) {
      build_notes(function.getName().str()) = take_notes(function);
    }
    prepare(function);
  }
}

}  // namespace cltally::check
