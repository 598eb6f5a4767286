#pragma once

#include "check/simulate/checks/launch.hpp"

namespace oclgrind {
struct TypedValue;
}

namespace cltally::check {

/// Checks an instruction that has just run. An undefined result becomes garbage, which is reported where it
/// is used. Signed overflow is reported at once.
void check_arithmetic(const Launch& launch, Item& item, const Operation& operation,
                      const llvm::Instruction& instruction, const oclgrind::TypedValue& result);

/// Oclgrind rounds negative floats the wrong way in convert_int_rtn and its kin.
void correct_rounding(const Operation& operation, const oclgrind::WorkItem& item,
                      const llvm::Instruction& instruction, oclgrind::TypedValue result);

}  // namespace cltally::check
