#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <string>
#include <vector>

#include "check/report/faults.hpp"
#include "check/simulate/code/ir.hpp"

namespace cltally::check {

/// What is known before the run about an instruction that touches memory.
struct Site {
  const llvm::Instruction* instruction = nullptr;
  std::uint32_t number = 0;                     ///< Its place in KernelFacts::sites.
  std::array<const llvm::Value*, 2> pointer{};  ///< For reading and for writing.
  std::array<const llvm::Value*, 2> root{};
  const llvm::Value* index = nullptr;  ///< The offset of a vload or vstore, or the coordinate in an image.

  /// An index into one dimension of an array, which must be in range even if the address is.
  struct Subscript {
    const llvm::Value* index;
    std::uint64_t length;
  };
  std::vector<Subscript> subscripts;

  bool acquires = false;           ///< An atomic or a polling read on which the work-item waits or decides.
  bool tolerates_atomics = false;  ///< A plain read that only prepares an atomic, which checks it again.
  bool indexed_by_local_id = false;
  bool indexed_by_counter = false;  ///< The index comes from an atomic counter, as in an append.
  bool indexed_by_data = false;
  bool indexed_by_group_only = false;

  bool is_indexed_by(const ValueSet& values, bool writing) const {
    return values.contains(pointer[writing ? 1 : 0]) || (index != nullptr && values.contains(index));
  }
};

/// Arithmetic whose result is undefined for some operands.
struct Operation {
  UndefinedArithmetic::Operation kind;
  bool is_signed;
  char rounding = 'z';  ///< The last letter of _rte, _rtz, _rtp or _rtn.
  bool saturates = false;
};

struct KernelFacts {
  explicit KernelFacts(const llvm::Function& kernel);

  const Site& site_of(const llvm::Instruction* instruction) const {
    return sites[site_numbers.lookup(instruction)];
  }

  const Operation* operation_of(const llvm::Instruction& instruction) const {
    if (!llvm::isa<llvm::BinaryOperator, llvm::CallInst, llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
      return nullptr;
    const auto entry = operations.find(&instruction);
    return entry == operations.end() ? nullptr : &entry->second;
  }

  std::vector<Site> sites;  ///< Number 0 stands for no instruction.
  llvm::DenseMap<const llvm::Instruction*, std::uint32_t> site_numbers;
  llvm::DenseMap<const llvm::Instruction*, Operation> operations;
  ValueSet barriers;
  ValueSet fences;
  ValueSet async_copies;
  ValueSet from_input;        ///< Values computed from what was read from a buffer.
  ValueSet appended_to;       ///< Pointers, arguments among them, that are indexed by an atomic counter.
  bool synchronizes = false;  ///< Some site acquires.
  bool uses_id = false;       ///< Or a ticket from a counter, which tells work-items apart just as well.
  std::string replacement;
};

/// Cached until `forget_kernels`, which must be called whenever a program is made.
const KernelFacts& facts_about(const llvm::Function& kernel);
void forget_kernels();

}  // namespace cltally::check
