#include "check/simulate/code/replacement.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <oclgrind/common.h>

#include <set>

#include "check/simulate/code/kernel_facts.hpp"

namespace cltally::check {
namespace {
using namespace llvm;

enum class Job { unknown, bincount, scatter, select, sum, extreme, scan };

bool is_addition(const Value* value) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  return operation != nullptr &&
         (operation->getOpcode() == Instruction::Add || operation->getOpcode() == Instruction::FAdd);
}

const Value* without_casts(const Value* value) {
  while (const auto* cast = dyn_cast<CastInst>(value)) value = cast->getOperand(0);
  return value;
}

const Value* index_of(const Value* pointer) {
  const auto* place = dyn_cast<GetElementPtrInst>(pointer);
  return place == nullptr ? nullptr : without_casts(place->getOperand(place->getNumOperands() - 1));
}

/// Recognises a job by how the kernel combines its input and where it puts the results.
class Recogniser {
 public:
  Recogniser(const Function& kernel, const KernelFacts& facts) : facts_(facts) {
    for (const Function* function : functions_reached(kernel)) {
      for (const Instruction& instruction : instructions(*function)) survey(instruction);
    }
  }

  /// The job that every output agrees on.
  Job job() const {
    if (!does_nothing_else()) return Job::unknown;
    std::set<Job> jobs;
    for (const Site& site : drop_begin(facts_.sites)) {
      const auto* store = dyn_cast<StoreInst>(site.instruction);
      const bool clears = store != nullptr && isa<Constant>(store->getValueOperand());
      const bool writes = store != nullptr || !atomic_operation(*site.instruction).empty();
      if (writes && !clears && is_global(site)) jobs.insert(job_of(site));
    }
    // An append also writes its counter.
    if (any_of(facts_.sites, [&](const Site& site) {
          return (site.indexed_by_counter && isa<StoreInst>(site.instruction)) || hands_out_slots(site);
        })) {
      return jobs.contains(Job::bincount) ? Job::unknown : Job::select;
    }
    return jobs.size() == 1 ? *jobs.begin() : Job::unknown;
  }

 private:
  static bool is_global(const Site& site) {
    return site.pointer[0]->getType()->getPointerAddressSpace() == oclgrind::AddrSpaceGlobal;
  }

  /// True if data only passes through additions, comparisons and choices on its way into `value`.
  bool is_plain(const Value* value, ValueSet& seen) const {
    const auto* step = dyn_cast<Instruction>(value);
    if (step == nullptr || isa<LoadInst, CmpInst>(step) || !facts_.from_input.contains(step) ||
        !seen.insert(step).second)
      return true;
    const bool chooses = isa<PHINode, SelectInst, CastInst>(step) ||
                         is_one_of(builtin_name(*step), {"min", "max", "fmin", "fmax"});
    return (chooses || is_addition(step)) &&
           all_of(step->operand_values(), [&](const Value* operand) { return is_plain(operand, seen); });
  }

  /// A wrong suggestion costs more than a missing one, so the kernel must be small and plain.
  bool does_nothing_else() const {
    ValueSet seen;
    ValueSet inputs;
    ValueSet outputs;
    for (const Site& site : drop_begin(facts_.sites)) {
      const Instruction& access = *site.instruction;
      const bool is_atomic = !atomic_operation(access).empty();
      if (!is_atomic && !isa<LoadInst, StoreInst>(access)) return false;
      if (access.getType()->isVectorTy() || (is_global(site) && site.root[0] == nullptr)) return false;
      if (isa<StoreInst>(access) && !is_plain(access.getOperand(0), seen)) return false;
      if (is_atomic && !is_plain(access.getOperand(cast<CallInst>(access).arg_size() - 1), seen) &&
          cast<CallInst>(access).arg_size() > 1)
        return false;
      if (is_global(site)) (isa<LoadInst>(access) ? inputs : outputs).insert(site.root[0]);
    }
    const auto pure_inputs = count_if(inputs, [&](const Value* input) { return !outputs.contains(input); });
    const bool is_binned = any_of(facts_.sites, [](const Site& site) {
      return site.indexed_by_data && !isa<LoadInst>(site.instruction);
    });
    return one_dimensional_ && !inputs.empty() && outputs.size() <= 2 && pure_inputs <= (is_binned ? 2 : 1);
  }

  void survey(const Instruction& instruction) {
    const StringRef builtin = builtin_name(instruction);
    const StringRef atomic = atomic_operation(instruction);
    if (builtin == "get_global_id" || builtin == "get_local_id") add_derived(from_item_id_, instruction);
    if (builtin.startswith("get_") && instruction.getNumOperands() == 2) {
      const auto* dimension = dyn_cast<ConstantInt>(instruction.getOperand(0));
      one_dimensional_ = one_dimensional_ && dimension != nullptr && dimension->isZero();
    }
    const auto is_input = [&](const Value* value) {
      return !value->getType()->isPointerTy() && facts_.from_input.contains(value);
    };
    const auto inputs = count_if(instruction.operand_values(), is_input);
    scans_ = scans_ || looks_back(&instruction);
    if (inputs == 0) return;
    if (atomic == "add" || (is_addition(&instruction) && accumulates(instruction))) adds_ = true;
    if (atomic == "min" || atomic == "max" || builtin.endswith("min") || builtin.endswith("max") ||
        (isa<CmpInst>(instruction) && inputs == 2)) {
      compares_ = true;
    }
  }

  /// `total += x`, with the total in a loop's register or in memory.
  static bool accumulates(const Instruction& addition) {
    return any_of(addition.users(), [&](const User* user) {
      if (isa<PHINode>(user)) return is_contained(addition.operand_values(), user);
      const auto* store = dyn_cast<StoreInst>(user);
      return store != nullptr && any_of(addition.operand_values(), [&](const Value* term) {
               const auto* load = dyn_cast<LoadInst>(term);
               return load != nullptr &&
                      root_of(load->getPointerOperand()) == root_of(store->getPointerOperand());
             });
    });
  }

  /// `list[(*count)++] = x`, without an atomic.
  bool hands_out_slots(const Site& site) const {
    const auto* store = dyn_cast_or_null<StoreInst>(site.instruction);
    const auto* step = store == nullptr ? nullptr : dyn_cast<Instruction>(store->getValueOperand());
    if (step == nullptr || !is_addition(step) || !accumulates(*step) ||
        !isa<ConstantInt>(step->getOperand(1)) || facts_.from_input.contains(site.pointer[1]))
      return false;
    const ValueSet slots = values_derived_from(*step->getOperand(0));
    return any_of(facts_.sites, [&](const Site& other) {
      return isa_and_nonnull<StoreInst>(other.instruction) && slots.contains(other.pointer[1]);
    });
  }

  /// `tile[i - distance]`, with a distance that a loop doubles: one step of a parallel scan.
  static bool looks_back(const Value* term) {
    const auto* load = dyn_cast<LoadInst>(term);
    const auto* index =
        load == nullptr ? nullptr : dyn_cast_or_null<Instruction>(index_of(load->getPointerOperand()));
    if (index == nullptr || index->getOpcode() != Instruction::Sub) return false;
    const auto* distance = dyn_cast<PHINode>(without_casts(index->getOperand(1)));
    return distance != nullptr && any_of(distance->incoming_values(), [](const Value* next) {
             return isa<MulOperator, ShlOperator>(next);
           });
  }

  /// A serial running sum stores its total in each round of a loop.
  bool sums_a_prefix(const StoreInst& store) const {
    const auto* sum = dyn_cast<Instruction>(store.getValueOperand());
    const Value* index = index_of(store.getPointerOperand());
    if (sum == nullptr || index == nullptr) return false;
    if (isa<PHINode>(index) && (is_addition(sum) || isa<PHINode>(sum))) return true;
    // `for (j = 0; j <= i; j++)`, with i the position written.
    return isa<PHINode>(sum) && any_of(index->users(), [](const User* user) {
             const auto* bound = dyn_cast<ICmpInst>(user);
             return bound != nullptr && isa<PHINode>(bound->getOperand(0));
           });
  }

  Job job_of(const Site& site) const {
    const StringRef atomic = atomic_operation(*site.instruction);
    const auto* store = dyn_cast<StoreInst>(site.instruction);
    const auto* value = store == nullptr ? nullptr : dyn_cast<Instruction>(store->getValueOperand());
    if (facts_.from_input.contains(site.pointer[1])) {
      if (atomic == "min" || atomic == "max") return Job::scatter;
      const bool adds = atomic == "add" || atomic == "inc" ||
                        (value != nullptr && is_addition(value) && accumulates(*value));
      return adds ? Job::bincount : Job::unknown;
    }
    if (adds_ == compares_) return Job::unknown;
    if (adds_ && store != nullptr && (scans_ || sums_a_prefix(*store))) return Job::scan;
    // Each result of a loop is its own sum, as in a filter or the rows of a matrix.
    if (from_item_id_.contains(site.pointer[1]) || isa_and_nonnull<PHINode>(index_of(site.pointer[1])))
      return Job::unknown;
    if (none_of(facts_.sites, [&](const Site& other) {
          return isa_and_nonnull<LoadInst>(other.instruction) && is_global(other) &&
                 other.root[0] != site.root[1];
        }))
      return Job::unknown;
    return adds_ ? Job::sum : Job::extreme;
  }

  const KernelFacts& facts_;

  ValueSet from_item_id_;
  bool one_dimensional_ = true;
  bool adds_ = false;
  bool scans_ = false;
  bool compares_ = false;
};

}  // namespace

std::string suggest_replacement(const Function& kernel, const KernelFacts& facts) {
  const auto sentence = [](const std::string& job, const std::string& operation) {
    return "This kernel appears to " + job + "; " + operation + " can replace it.";
  };
  switch (Recogniser(kernel, facts).job()) {
    case Job::bincount:
      return sentence("add values into bins", "cltally::bincount");
    case Job::scatter:
      return sentence("keep the extreme value of each bin", "cltally::scatter");
    case Job::select:
      return sentence("gather results into a list", "cltally::select, which checks the capacity,");
    case Job::sum:
      return sentence("add up an array", "cltally::sum");
    case Job::extreme:
      return sentence("find an extreme value", "cltally::argmax, argmin, max or min");
    case Job::scan:
      return sentence("compute a running sum", "cltally::scan");
    case Job::unknown:
      break;
  }
  return "";
}

}  // namespace cltally::check
