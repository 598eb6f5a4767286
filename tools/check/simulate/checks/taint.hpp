#pragma once

#include <llvm/ADT/DenseMap.h>

#include <bitset>

#include "check/intercept/shadow.hpp"

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace oclgrind {
class WorkItem;
}

namespace cltally::check {

/// Which bytes of a value in a register are garbage, and where it came from.
struct Taint {
  static constexpr std::size_t max_bytes = 128;  ///< A long16.
  std::bitset<max_bytes> bytes;
  Mark origin = defined;
  bool computed = false;  ///< Went through arithmetic, as opposed to being copied about.

  explicit operator bool() const { return origin != defined && bytes.any(); }
  static Taint whole(Mark origin, std::size_t size) {
    return {~std::bitset<max_bytes>() >> (max_bytes - std::min(size, max_bytes)), origin};
  }
};

/// A work-item's tainted values. It is nearly always empty, which makes the check cheap.
using Taints = llvm::DenseMap<const llvm::Value*, Taint>;

/// The taint of the result of an instruction that touches no memory and calls no function of the program.
Taint propagate(const llvm::Instruction& instruction, const Taints& taints, const oclgrind::WorkItem& item);

}  // namespace cltally::check
