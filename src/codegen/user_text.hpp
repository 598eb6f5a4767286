// The OpenCL C that users write: checking it, keeping its names apart from ours, and explaining its errors.
#pragma once

#include <string>
#include <vector>

#include "cltally/input.hpp"

namespace cltally::detail {

/// Throws UsageError for an empty expression or an argument with an unusable name.
void require_valid(const Expression& expression);

struct DeclaredNames {
  /// Functions, types and constants at file scope.
  std::vector<std::string> symbols;
  std::vector<std::string> macros;
};

DeclaredNames names_declared_in(const std::string& definitions);

/// An expression, and the name of the input that it became.
struct NamedExpression {
  std::string name;
  const Expression* expression;
};

/// What an input's symbols are renamed with.
std::string symbol_prefix(const std::string& name);

/// The message of a CompileError: the expressions that the log blames, and the compiler's words on them.
std::string explain_failure(const std::string& log, const std::vector<NamedExpression>& expressions);

}  // namespace cltally::detail
