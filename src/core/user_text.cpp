#include "core/user_text.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "cltally/error.hpp"
#include "core/syntax.hpp"
#include "core/types.hpp"

namespace cltally::detail {
namespace {

/// Such as __attribute__ and _Static_assert, which look like functions.
bool is_reserved(std::string_view word) {
  return word.size() > 1 && word[0] == '_' &&
         (word[1] == '_' || std::isupper(static_cast<unsigned char>(word[1])) != 0);
}

/// A log line without its severity and its place in the source.
std::string bare_message(const std::string& line) {
  std::size_t start = line.find("error");
  start = std::min(line.find_first_not_of(" :", start + 5), line.size());
  // PoCL puts the place after the severity. Within a macro it ends in <Spelling=FILE:LINE:COLUMN>.
  const std::size_t place_end = line.find(": ", start);
  if (place_end != std::string::npos && is_among(line.substr(place_end - 1, 1), "0 1 2 3 4 5 6 7 8 9 >")) {
    start = place_end + 2;
  }
  return line.substr(start);
}

void erase_all(std::string& text, const std::string& part) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
}

}  // namespace

void require_valid(const Expression& expression, const std::vector<std::string>& elements) {
  if (tokens_of(expression.text).empty()) throw UsageError("expression: it is empty");
  if ((expression.text + expression.definitions).find('\0') != std::string::npos) {
    throw UsageError("expression: it holds a NUL character");
  }
  std::set<std::string_view> taken = {"i", "id"};
  const auto take_name = [&](const std::string& name) {
    if (!is_identifier(name)) throw UsageError("argument \"" + name + "\": its name is not a C identifier");
    if (!taken.insert(name).second) {
      throw UsageError("argument \"" + name + "\": the name is taken, by another argument or by x, i or id");
    }
  };
  for (const std::string& element : elements) take_name(element);
  for (const Argument& argument : expression.arguments) take_name(argument.name);
}

void require_valid(const Operator& op) {
  if (tokens_of(op.text).empty()) throw UsageError("op: its text is empty");
  if (tokens_of(op.identity).empty()) throw UsageError("op: its identity is empty");
  for (const std::string* part : {&op.text, &op.identity, &op.definitions}) {
    if (part->find('\0') != std::string::npos) throw UsageError("op: it holds a NUL character");
  }
}

DeclaredNames names_declared_in(const std::string& definitions) {
  const std::vector<std::string_view> tokens = tokens_of(definitions);
  const auto is_one_of = [](std::string_view token, std::string_view marks) {
    return token.size() == 1 && marks.find(token[0]) != std::string_view::npos;
  };
  DeclaredNames names;
  int depth = 0;
  bool in_initialiser = false;
  bool in_enum = false;
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    const std::string_view token = tokens[k];
    if (token[0] == '#') {
      const auto words = tokens_of(token.substr(1));
      if (words.size() > 1 && (words[0] == "define" || words[0] == "undef"))
        names.macros.emplace_back(words[1]);
    }
    depth += static_cast<int>(is_one_of(token, "([{")) - static_cast<int>(is_one_of(token, ")]}"));
    if (depth == 0 && is_one_of(token, "=,;")) in_initialiser = token == "=";
    if (depth == 0 && (token == "enum" || is_one_of(token, ";})"))) in_enum = token == "enum";
    if (!is_identifier(token) || is_reserved(token) || k + 1 == tokens.size()) continue;

    const bool is_keyword = token == "struct" || token == "union" || token == "enum";
    const bool is_symbol = depth == 0 && !in_initialiser && !is_keyword && is_one_of(tokens[k + 1], "([{=,;");
    const bool is_enumerator = in_enum && depth == 1 && is_one_of(tokens[k - 1], "{,");
    if (is_symbol || is_enumerator) names.symbols.emplace_back(token);
  }
  // A macro that declares things looks like a function here.
  std::erase_if(names.symbols,
                [&](const std::string& name) { return std::ranges::count(names.macros, name) != 0; });
  return names;
}

std::string with_private_names(const std::string& text, const std::string& prefix,
                               const std::vector<std::string>& kept) {
  const DeclaredNames declared = names_declared_in(text);
  std::set<std::string_view> names(declared.symbols.begin(), declared.symbols.end());
  names.insert(declared.macros.begin(), declared.macros.end());
  std::erase_if(names, [&](std::string_view name) {
    return std::ranges::any_of(kept, [&](const std::string& start) { return name.starts_with(start); });
  });

  std::string renamed;
  for (std::string_view rest = text; !rest.empty();) {
    const auto length = std::ranges::find_if_not(rest, is_word_character) - rest.begin();
    const std::string_view word = rest.substr(0, std::max<std::size_t>(static_cast<std::size_t>(length), 1));
    if (names.contains(word)) renamed += prefix;
    renamed += word;
    rest.remove_prefix(word.size());
  }
  return renamed;
}

std::string symbol_prefix(const std::string& name) { return name + "_user_"; }

std::string first_error(const std::string& log, const std::vector<std::string>& owners) {
  std::string message = log;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error:") != std::string::npos || line.find("error  ") != std::string::npos) {
      message = bare_message(line);
      break;
    }
  }
  for (const std::string& owner : owners) erase_all(message, symbol_prefix(owner));
  erase_all(message, "_cl_");  // PoCL's prefix for the built-in functions.
  return message;
}

}  // namespace cltally::detail
