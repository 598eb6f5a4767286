#pragma once

namespace llvm {
class Function;
}

namespace cltally::check {

/// Replaces intrinsics that Oclgrind lacks: hints to the optimiser, and Clang's built-ins that count bits
/// or detect overflow.
void lower_intrinsics(llvm::Function& function);

}  // namespace cltally::check
