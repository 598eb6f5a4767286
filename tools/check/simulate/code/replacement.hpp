#pragma once

#include <string>

namespace llvm {
class Function;
}

namespace cltally::check {

struct KernelFacts;

/// A sentence naming the cltally operation that does the kernel's job; empty if none is recognised.
std::string suggest_replacement(const llvm::Function& kernel, const KernelFacts& facts);

}  // namespace cltally::check
