#pragma once

#include <llvm/ADT/DenseSet.h>

#include <set>
#include <string>
#include <vector>

#include "check/instrument/rewrite/unit.hpp"

namespace cltally::check {

/// What a value may have been computed from.
enum Label : unsigned {
  from_local_id = 1,
  from_group_id = 2,
  from_data = 4,
  from_counter = 8,
  varies = 16,  ///< Between the work-items of a work-group.
  may_be_garbage = 32,
};

using Variables = std::set<const clang::VarDecl*>;

inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return llvm::is_contained(names, name);
}

/// "add" for atomic_add, atom_add and atomic_fetch_add_explicit; empty for anything but an atomic.
std::string atomic_operation(const clang::Expr& call);
/// The pointer that an atomic works on.
const clang::Expr* atomic_target(const clang::Expr& call);
/// Whether PTX such as ld.relaxed.gpu.global.u32 counts as an atomic.
bool is_atomic_instruction(llvm::StringRef code);
bool is_barrier(std::string_view function);
bool is_fence(std::string_view function);
/// The type of an lvalue with its address space, which Clang drops from a vector's lanes.
clang::QualType memory_type(const clang::Expr* lvalue);
bool is_shared(clang::QualType type);
/// The variable that an lvalue is, or is a member or an element of. Null if it lies behind a pointer.
const clang::VarDecl* variable_holding(const clang::Expr* lvalue);

/// Where values come from and go to, in one kernel and all that it calls. It ignores the order of statements
/// and the fields of a struct, so each answer means "may".
class Flow {
 public:
  Flow(const std::vector<const Unit*>& units, const clang::FunctionDecl& kernel);

  /// Null for a built-in function.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* function) const;
  bool reaches(const clang::FunctionDecl* definition) const {
    return llvm::is_contained(functions, definition);
  }
  /// The built-in function that is called, or nothing.
  std::string builtin_name(const clang::Stmt& call) const;

  unsigned labels(const clang::Stmt* expression) const;
  unsigned labels_of(const clang::Decl* declaration) const { return labels_.lookup(declaration); }
  /// True of a branch or loop that the work-items of a work-group may not take alike.
  bool diverges(const clang::Stmt* statement) const { return divergent_.contains(statement); }
  bool has_barrier(const clang::Stmt* statement) const;
  bool is_address_taken(const clang::VarDecl* variable) const { return addressed_.contains(variable); }

  /// The kernel's parameters and the variables that a pointer, an image or a sampler may come from.
  /// Null stands for any.
  Variables roots(const clang::Expr* pointer) const;
  bool may_be_written(const clang::VarDecl* parameter) const {
    return written_.contains(parameter) || written_.contains(nullptr);
  }
  /// The pointers into which an index is computed from this.
  std::vector<const clang::Expr*> indexed_by(const clang::Expr* value) const {
    return indexed_.lookup(value);
  }

  /// An atomic, a polling read or a pointer in assembly on whose value the work-item waits or decides.
  bool acquires(const clang::Expr* access) const { return acquirers_.contains(access); }
  /// An atomic on a variable that some site acquires.
  bool releases(const clang::Expr* atomic) const { return is_acquired(atomic_target(*atomic)); }
  bool is_acquired(const clang::Expr* pointer) const;
  /// A plain read that only prepares an atomic, which checks it again, or that polls.
  bool peeks(const clang::Expr* read) const { return peekers_.contains(read); }
  bool hands_over() const { return !acquirers_.empty(); }

  std::vector<const clang::FunctionDecl*> functions;  ///< The kernel first.
  std::set<std::string> builtins;
  std::vector<std::string> assembly;

 private:
  using Slice = llvm::DenseSet<const void*>;  ///< Expressions and declarations.
  enum class Follow { values, equalities, pointers };

  struct Control {
    const clang::FunctionDecl* function;
    std::vector<const clang::Stmt*> statements;
    unsigned depth = 0;  ///< How many of those diverge.
  };
  struct Sited {
    const clang::Expr* expression;
    const clang::FunctionDecl* function;
  };

  void survey(const clang::Stmt* statement, const clang::FunctionDecl* function);
  void survey_call(const clang::CallExpr& call, const clang::FunctionDecl* function);
  void note_store(const clang::Expr* place, const clang::Expr* value);
  void note_source(const clang::Decl* target, const clang::Expr* value);
  void note_test(const clang::Expr* condition);

  bool add_labels(const clang::Decl* declaration, unsigned labels);
  bool spread_control(const clang::Stmt* statement, Control& control);
  unsigned labels_of_load(clang::QualType type, unsigned address) const;

  void slice(const clang::Stmt* expression, Follow follow, Slice& seen) const;
  void slice(const clang::Decl* declaration, Follow follow, Slice& seen) const;
  void find_hand_overs();

  const std::vector<const Unit*>& units_;
  llvm::DenseMap<const clang::Decl*, std::vector<const clang::Expr*>>
      sources_;  ///< A function's are its results.
  llvm::DenseMap<const clang::Decl*, std::vector<const clang::Decl*>>
      aliases_;  ///< Pointers that may change it.
  llvm::DenseMap<const clang::Decl*, unsigned> labels_;
  llvm::DenseMap<const clang::Decl*, unsigned> declared_depth_;
  llvm::DenseMap<const clang::Expr*, std::vector<const clang::Expr*>> indexed_;
  mutable llvm::DenseMap<const clang::Stmt*, bool> has_barrier_;
  llvm::DenseSet<const clang::Stmt*> divergent_;
  llvm::DenseSet<const clang::Expr*> acquirers_;
  llvm::DenseSet<const clang::Expr*> peekers_;
  Variables addressed_;
  Variables variables_;
  Variables written_;
  Variables acquired_;
  std::vector<const clang::Expr*> stores_;
  std::vector<std::pair<const clang::Expr*, const clang::Expr*>> indices_;  ///< With their pointers.
  std::vector<const clang::Expr*> equality_tests_;
  std::vector<const clang::Expr*> order_tests_;
  std::vector<Sited> atomics_;
  std::vector<std::pair<const clang::Expr*, const clang::GCCAsmStmt*>>
      assembly_pointers_;  ///< With the code that gets each.
  std::vector<Sited> shared_reads_;
};

}  // namespace cltally::check
