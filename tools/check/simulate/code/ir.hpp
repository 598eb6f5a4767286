#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <string>
#include <vector>

// Small questions about a kernel's LLVM code.
namespace cltally::check {

/// A function's name without the mangling of overloads.
llvm::StringRef plain_name(llvm::StringRef mangled);

/// The built-in function that `value` calls; empty for anything else.
llvm::StringRef builtin_name(const llvm::Value& value);

/// "add" for atomic_add and atom_add, and so on; empty for anything else.
llvm::StringRef atomic_operation(const llvm::Value& value);

inline bool is_one_of(llvm::StringRef name, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, name);
}

/// The kernel and everything that it calls.
std::vector<const llvm::Function*> functions_reached(const llvm::Function& kernel);

/// The pointer through which an instruction reads or writes memory, or null.
const llvm::Value* pointer_of(const llvm::Instruction& instruction, bool writing);

/// The argument, variable or alloca that a pointer always points into, or null if that varies.
const llvm::Value* root_of(const llvm::Value* pointer);

/// The name in the source of an argument, a variable or an alloca.
std::string source_name(const llvm::Value& variable);

using ValueSet = llvm::SmallPtrSet<const llvm::Value*, 16>;

/// `source` and every value computed from it, through calls and through private and local variables.
ValueSet values_derived_from(const llvm::Value& source);

void add_derived(ValueSet& derived, const llvm::Value& source);

}  // namespace cltally::check
