// Writes users' structs, expressions and operators at the head of a program, each with its names kept apart.
#pragma once

#include <functional>

#include "core/user_text.hpp"
#include "launch/codegen/source.hpp"

namespace cltally::detail {

class UserCode {
 public:
  explicit UserCode(Source& source) : source_(source) {}

  /// The type's name in the program. A struct is declared, and its layout checked, at its first mention.
  std::string name_of(Type type);
  /// As an expression sees it.
  std::string visible_name(Type type);

  /// Defines `name`_expression. Its types must have been mentioned. See as_c() for `variables`.
  void add_expression(const std::string& name, const Expression& expression,
                      const std::vector<Variable>& variables, const std::string& result,
                      const std::string& parameters, bool is_truth);
  /// Defines operator_expression and operator_identity.
  void add_operator(const Operator& op, Type type);

  [[nodiscard]] bool empty() const noexcept { return quotations_.empty(); }
  /// The message of a CompileError. Not every compiler's log says where an error lies, so this finds the
  /// first piece of text at which the source stops compiling.
  [[nodiscard]] std::string explain(const std::string& log,
                                    const std::function<bool(const std::string&)>& compiles) const;

 private:
  /// A piece of the user's text, or a check on one.
  struct Quotation {
    /// The source up to here is complete in itself.
    std::size_t end;
    /// Such as: the expression "x + 1"
    std::string words;
    /// If not empty, what any error in this piece means.
    std::string meaning{};
    /// Whether to name it when each piece compiles.
    bool is_suspect = false;
    /// For an expression or an operator.
    std::string text{};
  };

  struct Renames {
    std::string begin;
    std::string end;
  };

  struct DeclaredStruct {
    Type type;
    std::string name;
    Renames renames;
  };

  /// Adds what the code needs ahead of it.
  std::string code_of(const Expression& expression, const std::vector<Variable>& variables);
  void add_struct(Type type);
  void add_field_check(const std::string& place, const Field& field);
  /// Of the piece that a #line calls `place`.
  [[nodiscard]] std::size_t end_of(const std::string& place) const;
  Renames rename_symbols(const std::string& owner, const std::string& definitions);
  /// Adds a file in which the structs so far, and `own` names, have the spelling that the user gave them.
  void add_file(const char* file, const Renames& own, Substitutions substitutions);

  Source& source_;
  std::vector<DeclaredStruct> structs_;
  std::vector<Quotation> quotations_;
  std::vector<std::string> owners_;
};

}  // namespace cltally::detail
