#include "check/simulate/code/kernel_facts.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <oclgrind/common.h>

#include <map>
#include <optional>

#include "check/simulate/code/replacement.hpp"

namespace cltally::check {
namespace {
using namespace llvm;

/// Collects the indices of `a[i][j]` and `s.list[i]`, but not pointer arithmetic, which may cross rows.
std::vector<Site::Subscript> subscripts_of(const Instruction& access) {
  std::vector<Site::Subscript> subscripts;
  const auto* step = dyn_cast_or_null<GetElementPtrInst>(getLoadStorePointerOperand(&access));
  for (; step != nullptr; step = dyn_cast<GetElementPtrInst>(step->getPointerOperand())) {
    const auto* first = dyn_cast<ConstantInt>(step->getOperand(1));
    if (first == nullptr || !first->isZero() || step->getNumIndices() < 2) break;
    const Type* indexed = step->getSourceElementType();
    // A last member of length one is the old way to declare a list of any length.
    if (indexed->isArrayTy() && indexed->getArrayNumElements() > 1) {
      subscripts.push_back({step->getOperand(2), indexed->getArrayNumElements()});
    }
  }
  return subscripts;
}

std::optional<Operation> operation_in(const Instruction& instruction) {
  using Kind = UndefinedArithmetic::Operation;
  const unsigned code = instruction.getOpcode();
  if (instruction.isIntDivRem())
    return Operation{Kind::division, code == Instruction::SDiv || code == Instruction::SRem};
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    return Operation{Kind::conversion, code == Instruction::FPToSI};
  if (code == Instruction::Add || code == Instruction::Sub || code == Instruction::Mul) {
    if (instruction.hasNoSignedWrap()) return Operation{Kind::overflow, true};
  }
  const StringRef builtin = builtin_name(instruction);
  if (builtin == "mul24" || builtin == "mad24") {
    // The mangled name spells an int as i, and a uint as j.
    return Operation{Kind::mul24, !cast<CallInst>(instruction).getCalledFunction()->getName().contains('j')};
  }
  if (builtin.startswith("convert_") && instruction.getType()->isIntOrIntVectorTy() &&
      instruction.getOperand(0)->getType()->isFPOrFPVectorTy()) {
    return Operation{Kind::conversion, !builtin.startswith("convert_u"),
                     builtin.contains("_rt") ? builtin.back() : 'z', builtin.contains("_sat")};
  }
  return std::nullopt;
}

bool is_equality(const Value* value) {
  const auto* comparison = dyn_cast<ICmpInst>(value);
  return isa<SwitchInst>(value) || (comparison != nullptr && comparison->isEquality());
}

bool is_comparison(const Value* value) { return isa<CmpInst, SwitchInst>(value); }

/// Tells a lock, a flag or a "last one in" ticket from a counter or a compare-and-swap sum, which order
/// nothing.
bool atomic_acquires(const CallInst& atomic, const ValueSet& derived, bool kernel_has_fence) {
  const auto* operand = atomic.arg_size() > 1 ? dyn_cast<ConstantInt>(atomic.getArgOperand(1)) : nullptr;
  if (atomic_operation(atomic) == "cmpxchg" && operand == nullptr && !kernel_has_fence) return false;
  const bool only_reads = operand != nullptr && operand->isZero();
  return any_of(derived, only_reads || kernel_has_fence ? is_comparison : is_equality);
}

class FunctionShape {
 public:
  explicit FunctionShape(const Function& function)
      : dominators_(const_cast<Function&>(function)), loops_(dominators_) {}

  /// `seen = *p` before a compare-and-swap, or `if (x > *p)` before atomic_max.
  bool prepares(const LoadInst& load, const ValueSet& derived, const CallInst& atomic) const {
    const StringRef operation = atomic_operation(atomic);
    if (operation == "cmpxchg" && derived.contains(atomic.getArgOperand(1))) return true;
    if (!is_one_of(operation, {"cmpxchg", "xchg", "min", "max", "or", "and"}) ||
        atomic.getFunction() != load.getFunction() ||
        root_of(atomic.getArgOperand(0)) != root_of(load.getPointerOperand())) {
      return false;
    }
    return any_of(derived, [&](const Value* value) {
      const auto* branch = dyn_cast<BranchInst>(value);
      return branch != nullptr && branch->getFunction() == load.getFunction() &&
             dominators_.dominates(&load, &atomic) &&
             any_of(branch->successors(), [&](const BasicBlock* arm) {
               return dominators_.dominates(BasicBlockEdge(branch->getParent(), arm), atomic.getParent());
             });
    });
  }

  /// `while (*flag == 0) {}` on a volatile flag.
  bool polls(const LoadInst& load, const ValueSet& derived) const {
    const Loop* loop = loops_.getLoopFor(load.getParent());
    if (!load.isVolatile() || loop == nullptr) return false;
    for (const BasicBlock* block : loop->blocks()) {
      if (any_of(*block, [](const Instruction& step) { return isa<StoreInst>(step); })) return false;
    }
    return any_of(loop->blocks(), [&](const BasicBlock* block) {
      return loop->isLoopExiting(block) && derived.contains(block->getTerminator());
    });
  }

 private:
  DominatorTree dominators_;
  LoopInfo loops_;
};

void classify_reads(std::vector<Site>& sites, const std::vector<const CallInst*>& atomics) {
  if (atomics.empty()) return;
  std::map<const Function*, FunctionShape> shapes;
  for (Site& site : sites) {
    const auto* load = dyn_cast_or_null<LoadInst>(site.instruction);
    if (load == nullptr || load->getPointerAddressSpace() == 0) continue;
    const FunctionShape& shape = shapes.try_emplace(load->getFunction(), *load->getFunction()).first->second;
    const ValueSet derived = values_derived_from(*load);
    site.acquires = shape.polls(*load, derived);
    site.tolerates_atomics = site.acquires || any_of(atomics, [&](const CallInst* atomic) {
                               return shape.prepares(*load, derived, *atomic);
                             });
  }
}

std::map<const Function*, KernelFacts>& cache() {
  static auto& facts = *new std::map<const Function*, KernelFacts>;
  return facts;
}

}  // namespace

KernelFacts::KernelFacts(const Function& kernel) : sites(1) {
  std::vector<const CallInst*> atomics;
  ValueSet from_local_id;
  ValueSet from_item_id;
  ValueSet from_group_id;
  ValueSet from_counter;
  for (const Function* function : functions_reached(kernel)) {
    for (const Instruction& instruction : instructions(*function)) {
      const StringRef builtin = builtin_name(instruction);
      if (builtin.endswith("barrier") || builtin == "wait_group_events") barriers.insert(&instruction);
      if (builtin.startswith("async_work_group")) async_copies.insert(&instruction);
      if (builtin == "get_local_id") add_derived(from_local_id, instruction);
      if (builtin == "get_local_id" || builtin == "get_global_id") add_derived(from_item_id, instruction);
      if (builtin == "get_group_id") add_derived(from_group_id, instruction);
      const auto* load = dyn_cast<LoadInst>(&instruction);
      if (load != nullptr && load->getPointerAddressSpace() == oclgrind::AddrSpaceGlobal)
        add_derived(from_input, *load);
      if (builtin.endswith("mem_fence")) fences.insert(&instruction);
      uses_id = uses_id || (builtin.startswith("get_") && builtin.endswith("_id"));
      if (const std::optional<Operation> arithmetic = operation_in(instruction))
        operations.try_emplace(&instruction, *arithmetic);
      const StringRef operation = atomic_operation(instruction);
      if (!operation.empty()) atomics.push_back(cast<CallInst>(&instruction));
      if (operation == "inc" || operation == "add") add_derived(from_counter, instruction);

      Site site;
      site.pointer = {pointer_of(instruction, false), pointer_of(instruction, true)};
      if (site.pointer[0] == nullptr) continue;
      site.instruction = &instruction;
      site.number = site_numbers[&instruction] = sites.size();
      site.root = {root_of(site.pointer[0]), root_of(site.pointer[1])};
      if (builtin.startswith("vload")) site.index = instruction.getOperand(0);
      if (builtin.startswith("vstore") || builtin.startswith("write_image"))
        site.index = instruction.getOperand(1);
      if (builtin.startswith("read_image"))
        site.index = instruction.getOperand(cast<CallInst>(instruction).arg_size() - 1);
      site.subscripts = subscripts_of(instruction);
      sites.push_back(site);
    }
  }

  for (const CallInst* atomic : atomics) {
    sites[site_numbers[atomic]].acquires =
        atomic_acquires(*atomic, values_derived_from(*atomic), !fences.empty());
  }
  uses_id = uses_id || any_of(atomics, [](const CallInst* atomic) { return !atomic->use_empty(); });
  classify_reads(sites, atomics);
  for (Site& site : drop_begin(sites)) {
    site.indexed_by_local_id = site.is_indexed_by(from_local_id, false);
    site.indexed_by_counter = site.is_indexed_by(from_counter, true);
    site.indexed_by_group_only =
        site.is_indexed_by(from_group_id, true) && !site.is_indexed_by(from_item_id, true);
    site.indexed_by_data = site.is_indexed_by(from_input, true);
    if (site.indexed_by_counter && site.root[1] != nullptr) appended_to.insert(site.root[1]);
    synchronizes = synchronizes || site.acquires;
  }
  replacement = suggest_replacement(kernel, *this);
}

const KernelFacts& facts_about(const Function& kernel) {
  return cache().try_emplace(&kernel, kernel).first->second;
}

void forget_kernels() { cache().clear(); }

}  // namespace cltally::check
