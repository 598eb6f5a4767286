// The OpenCL C that users write: checking it, keeping its names apart from ours, and explaining its errors.
#pragma once

#include <string>
#include <vector>

#include "cltally/operator.hpp"

namespace cltally::detail {

/// Throws UsageError for an empty expression or an argument with an unusable name.
/// `elements` are the names of what the expression is applied to.
void require_valid(const Expression& expression, const std::vector<std::string>& elements = {"x"});
void require_valid(const Operator& op);

struct DeclaredNames {
  /// Functions, types and constants at file scope.
  std::vector<std::string> symbols;
  std::vector<std::string> macros;
};

DeclaredNames names_declared_in(const std::string& definitions);

/// A piece of the user's text in a program.
struct Quotation {
  /// The file name that a #line gives it.
  std::string place;
  /// Such as: the expression "x + 1"
  std::string words;
  /// If not empty, what any error in this place means.
  std::string meaning{};
  /// Whether to name it when an error has no place.
  bool is_suspect = false;
};

/// What the symbols of an input, an operator or a struct are renamed with.
std::string symbol_prefix(const std::string& name);

/// The message of a CompileError: the text that the log blames, and the compiler's words on it.
/// `owners` are the names that symbol_prefix() was used with.
std::string explain_failure(const std::string& log, const std::vector<Quotation>& quotations,
                            const std::vector<std::string>& owners);

}  // namespace cltally::detail
