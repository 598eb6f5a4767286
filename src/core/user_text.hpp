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
  /// Those that are defined or undefined.
  std::vector<std::string> macros;
};

DeclaredNames names_declared_in(const std::string& definitions);

/// `text` with `prefix` before every use of a name that it declares, unless the name starts with one of
/// `kept`.
std::string with_private_names(const std::string& text, const std::string& prefix,
                               const std::vector<std::string>& kept);

/// What the symbols of an input, an operator or a struct are renamed with.
std::string symbol_prefix(const std::string& name);

/// The compiler's words on the first error in a log. `owners` are the names that symbol_prefix() was used
/// with.
std::string first_error(const std::string& log, const std::vector<std::string>& owners);

}  // namespace cltally::detail
