#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <string>
#include <vector>

#include "check/plugin/code/ir.hpp"

namespace cltally::check {

/// What is known before the run about an instruction that touches memory.
struct Site {
  const llvm::Instruction* instruction = nullptr;
  std::uint32_t number = 0;                     ///< Its place in KernelFacts::sites.
  std::array<const llvm::Value*, 2> pointer{};  ///< For reading and for writing.
  std::array<const llvm::Value*, 2> root{};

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
};

struct KernelFacts {
  explicit KernelFacts(const llvm::Function& kernel);

  const Site& site_of(const llvm::Instruction* instruction) const {
    return sites[site_numbers.lookup(instruction)];
  }

  std::vector<Site> sites;  ///< Number 0 stands for no instruction.
  llvm::DenseMap<const llvm::Instruction*, std::uint32_t> site_numbers;
  ValueSet barriers;
  ValueSet async_copies;
  ValueSet from_input;        ///< Values computed from what was read from a buffer.
  ValueSet appended_to;       ///< Pointers, arguments among them, that are indexed by an atomic counter.
  bool synchronizes = false;  ///< Some site acquires.
  std::string replacement;
};

/// Cached until `forget_kernels`, which must be called whenever a program is made.
const KernelFacts& facts_about(const llvm::Function& kernel);
void forget_kernels();

}  // namespace cltally::check
