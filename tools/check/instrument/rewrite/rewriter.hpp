#pragma once

#include <clang/AST/Stmt.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/instrument/rewrite/flow.hpp"

namespace cltally::check {

/// The type as OpenCL C spells it, without its own qualifiers; empty if it has no name.
std::string spelling_of(clang::QualType type);
/// A scalar or a vector that has such a name.
bool is_named_number(clang::QualType type);

/// Puts the checks of device/ into one kernel and the functions that it calls. It works from the inside out:
/// each step replaces a range of tokens with text that includes what inner steps made of them.
///
/// rewriter.cpp has functions and variables, control.cpp statements, values.cpp expressions, and memory.cpp
/// accesses and built-in functions.
class Rewriter {
 public:
  Rewriter(const std::vector<const Unit*>& units, const clang::FunctionDecl& kernel,
           const DeviceFacts& device);
  KernelPlan run();

 private:
  /// What becomes of a value, should it be garbage.
  struct Fate {
    unsigned how = 0;
    const char* effect = "";
    bool is_lost = false;
  };
  static constexpr Fate dropped{0, "", false};
  static constexpr Fate lost{0, "", true};
  static constexpr Fate followed{_ck_value_is_followed, "", false};
  static constexpr Fate decides{_ck_value_decides, "decides a branch", false};
  static constexpr Fate indexes{_ck_value_decides | _ck_value_is_index, "is used as an index", false};

  /// An lvalue as a run of bytes behind a pointer, or in a private variable.
  struct Place {
    const clang::Expr* core =
        nullptr;  ///< What is left without members and lanes: an lvalue, or a pointer before ->.
    bool is_pointer = false;
    bool is_in_memory = false;
    const clang::VarDecl* variable = nullptr;  ///< If it is private, and named directly.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
  };

  struct Access {
    const clang::Expr* at;
    const clang::Expr* pointer;  ///< Or an lvalue.
    std::uint64_t size;
    std::uint64_t alignment;
    unsigned how;
    Fate fate;
    std::string digest = "0";
    std::uint64_t offset = 0;
    const clang::Expr* index = nullptr;  ///< Of a vload or vstore.
  };

  /// A statement that jumps may leave, or the body of a loop.
  struct Frame {
    const clang::Stmt* statement;
    bool is_body;
    unsigned number = 0;      ///< Not zero if the work-items meet again at its end.
    std::set<int> leaving{};  ///< The frames that jumps out of it aim for.
  };
  static constexpr int whole_function = -1;

  // Text.
  unsigned begin_of(const clang::Stmt* statement) const;
  unsigned end_of(const clang::Stmt* statement) const;
  std::string text(unsigned begin, unsigned end) const;
  std::string text(const clang::Stmt* statement) const {
    return text(begin_of(statement), end_of(statement));
  }
  void replace(unsigned begin, unsigned end, std::string replacement) {
    edits_[begin] = {end, std::move(replacement)};
  }
  void replace(const clang::Stmt* statement, std::string replacement) {
    replace(begin_of(statement), end_of(statement), std::move(replacement));
  }
  std::string temporary(const std::string& type, const std::string& value = "");
  std::vector<std::string> arrays_indexed_by(const clang::Expr& value) const;
  unsigned add_site(const clang::Stmt& at, Fate fate = dropped);
  void note_gap(const clang::Stmt& at, const std::string& what);

  // Functions and variables.
  std::string rewrite(const Unit& unit);
  void drop(const clang::FunctionDecl& function);
  void add_parameters(const clang::FunctionDecl& declaration, const clang::FunctionDecl& definition);
  void rewrite_body(const clang::FunctionDecl& function);
  std::string kernel_prologue();
  std::string prelude() const;
  void describe_parameters();
  void declare(const clang::DeclStmt& declarations);
  void initialise(const clang::VarDecl& variable, const clang::DeclStmt& declarations);
  int number_of(const clang::VarDecl& variable);
  std::string object_for(const clang::VarDecl& variable);
  std::string origin_of(const clang::Expr* pointer);
  std::string unknown_origin(const clang::Expr* pointer);
  /// The names of what shadows a private variable; empty if it has none.
  std::string origin_variable(const clang::VarDecl* pointer);
  std::string garbage_variable(const clang::VarDecl* number);
  bool can_follow(const clang::VarDecl& variable) const;
  void list_private(const clang::Expr& address, const clang::Expr* lvalue);

  // Statements.
  void find_meeting_points(const clang::Stmt* statement, const clang::FunctionDecl& function);
  void note_jump(const clang::Stmt& jump, const clang::FunctionDecl& function);
  const clang::Stmt* sure_barrier(const clang::Stmt* statement) const;
  const clang::Stmt* sure_barrier_after(const clang::Stmt* statement, const Frame* target) const;
  void guard(const clang::Stmt* statement, unsigned from_token = 0);
  std::string vote(const clang::Stmt& at, const clang::Stmt* barrier, const char* waiters,
                   const std::string& value);
  int target_of(const clang::Stmt& jump) const;
  void statement(const clang::Stmt* statement);
  void construct(const clang::Stmt& construct);
  void leave_frame(const clang::Stmt* statement);
  void jump(const clang::Stmt& jump);
  std::string jump_to(int target, bool continues);
  void condition(const clang::Expr* condition, const clang::Stmt& of);

  // Expressions.
  void expression(const clang::Expr* expression, Fate fate);
  void read(const clang::CastExpr& load, Fate fate);
  unsigned parts_of(const Place& place, const clang::Expr* lvalue);
  std::string use_of(const Place& place, const clang::Expr* lvalue, const clang::Expr& at, Fate fate);
  void select_lanes(const clang::ExtVectorElementExpr& lanes, Fate fate);
  std::string garbage_argument(const clang::Expr* argument);
  void assignment(const clang::BinaryOperator& assignment, Fate fate);
  void update(const clang::BinaryOperator& update);
  void increment(const clang::UnaryOperator& step, Fate fate);
  void binary(const clang::BinaryOperator& operation, Fate fate);
  std::string garbage_met_before(const clang::Expr& operation);
  std::string checked_operation(const clang::Expr& at, char symbol, clang::QualType type,
                                const std::string& left, const clang::Expr* right,
                                const std::string& right_text, Fate fate);
  std::string checked_conversion(const clang::Expr& at, const std::string& value, clang::QualType from,
                                 clang::QualType to, char rounding, Fate fate);
  std::string instantiate(const char* macro, clang::QualType type, const std::string& more = "");
  void call(const clang::CallExpr& call, Fate fate);

  // Memory.
  Place place_of(const clang::Expr* lvalue);
  void check_rows(const clang::Expr* lvalue, unsigned how);
  std::string checked_pointer(const Access& access, const std::string& pointer);
  std::string pointer_type(const clang::Expr* pointer) const;
  /// Rewrites the place. If it must be named twice, returns the step that has to come first.
  std::string check_place(const Place& place, const clang::Expr& at, unsigned how, Fate fate,
                          const std::string& digest = "0", bool is_named_twice = false);
  void check_argument(const clang::Expr& at, const clang::Expr* pointer, unsigned how, Fate fate,
                      std::uint64_t size = 0);
  std::string digest_of(const std::string& value, clang::QualType type) const;
  void builtin(const clang::CallExpr& call, const std::string& name, Fate fate);
  void vector_access(const clang::CallExpr& call, const std::string& name, Fate fate);
  void atomic(const clang::Expr& call, Fate fate);
  void group_copy(const clang::CallExpr& call);
  void image_access(const clang::CallExpr& call, const std::string& name);
  void barrier(const clang::CallExpr& call, const std::string& name);
  void assembly(const clang::GCCAsmStmt& code);
  void find_announced_accesses();

  std::uint64_t size_of(clang::QualType type) const;
  std::uint64_t alignment_of(clang::QualType type) const;

  const std::vector<const Unit*>& units_;
  const clang::FunctionDecl& kernel_;
  const DeviceFacts& device_;
  const Flow flow_;
  KernelPlan plan_;

  const Unit* unit_ = nullptr;
  const clang::FunctionDecl* function_ = nullptr;
  std::map<unsigned, std::pair<unsigned, std::string>> edits_;  ///< By first token: the end, and the text.
  llvm::DenseSet<const clang::Expr*> done_;
  std::string temporaries_;  ///< Declared at the top of the function.
  std::string result_;       ///< Holds its result while a return is put off.
  std::string pending_jump_;
  unsigned names_made_ = 0;
  std::vector<Frame> frames_;
  std::vector<const clang::Stmt*> path_;  ///< From the function's body to the current statement.
  std::set<std::pair<const clang::Stmt*, bool>> meeting_points_;
  /// What follows from the jumps that leave a statement.
  struct Exit {
    const clang::Stmt* barrier = nullptr;  ///< That those who stay are sure to reach, whichever jump it is.
    std::vector<std::pair<const clang::Stmt*, unsigned>>
        regions;  ///< Where they go on alone, from a token on.
  };
  std::map<const clang::Stmt*, Exit> exits_;
  llvm::DenseSet<const clang::Stmt*> guarded_;  ///< What may run while the work-group is split.

  std::map<const clang::VarDecl*, int> numbers_;
  std::map<const clang::VarDecl*, std::string> origins_;
  std::map<const clang::VarDecl*, std::string> garbage_;
  std::map<const clang::Expr*, std::string> garbage_counts_;
  std::map<const clang::VarDecl*, std::string> objects_;  ///< The text that makes each variable's _ck_object.
  std::set<std::string> instances_;
  std::string listing_;  ///< Statements that list the program's constants for look-ups.
  unsigned objects_listed_ = 0;
  std::uint64_t local_sink_ = 0;
  std::uint64_t private_sink_ = 0;
  std::map<const clang::VarDecl*, unsigned> privates_listed_;
  bool looks_up_ = false;
  bool looks_up_private_ = false;
  bool has_nameless_ = false;  ///< A pointer may lead into a compound literal or a temporary.
  bool votes_ = false;
  bool uses_images_ = false;
  bool uses_generic_ = false;

  struct Position {
    const clang::FunctionDecl* function;
    unsigned token;  ///< Of an access, the start of its outermost loop.
  };
  std::map<unsigned, Position> shared_sites_;
  std::vector<Position> releases_;
};

}  // namespace cltally::check
