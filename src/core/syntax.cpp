#include "core/syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/types.hpp"

namespace cltally::detail {
namespace {

using Kind = Term::Kind;

/// The length of `text` through the first `end` after its start that no backslash escapes.
std::size_t through_unescaped(std::string_view text, char end) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != end) {
    if (text[at++] == '\\') at += text.substr(at).starts_with("\r\n") ? 2 : 1;
  }
  return std::min(at + 1, text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t at = 1;
  const auto is_exponents_sign = [&] {
    return is_among(text.substr(at, 1), "+ -") && is_among(text.substr(at - 1, 1), "e E p P");
  };
  while (at < text.size() && (is_word_character(text[at]) || text[at] == '.' || is_exponents_sign())) ++at;
  return at;
}

std::size_t token_length(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("//") || text[0] == '#') return through_unescaped(text, '\n');
  if (text[0] == '"' || text[0] == '\'') return through_unescaped(text, text[0]);
  if (is_number(text)) return number_length(text);
  if (is_word_character(text[0]))
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
  return is_among(text.substr(0, 2), "<= >= == != && || << >> -> ++ --") ? 2 : 1;
}

struct NoExpression {};

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokens_of(text)) {}

  Term whole() {
    Term term = binary(0);
    if (next_ != tokens_.size()) throw NoExpression();
    return term;
  }

 private:
  /// The loosest first. "?" stands for the conditional.
  static constexpr std::array levels = {",", "=",     "?",         "||",    "&&",  "|",    "^",
                                        "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
  static constexpr std::size_t above_comma = 1;
  /// Of the tree, which is walked by recursion.
  static constexpr unsigned max_depth = 512;

  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : std::string_view();
  }

  std::string_view take() {
    if (next_ == tokens_.size()) throw NoExpression();
    return tokens_[next_++];
  }

  bool takes(std::string_view token) { return peek() == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!takes(token)) throw NoExpression();
  }

  void deepen() {
    if (++depth_ > max_depth) throw NoExpression();
  }

  /// It runs from the token `first` to the latest.
  template <class... Operands>
  Term made(Kind kind, std::size_t first, std::string_view word, Operands... operands) const {
    Term term = {kind, {tokens_[first].begin(), tokens_[next_ - 1].end()}, word};
    (term.operands.push_back(std::move(operands)), ...);
    return term;
  }

  Term binary(std::size_t loosest) {
    const std::size_t first = next_;
    const unsigned depth = depth_;
    Term left = unary();
    for (;;) {
      const auto* found =
          std::ranges::find_if(levels, [&](const char* list) { return is_among(peek(), list); });
      const auto level = static_cast<std::size_t>(found - levels.begin());
      if (level == levels.size() || level < loosest) break;
      deepen();
      const std::string_view word = take();
      if (word == "?") {
        Term chosen = binary(0);
        expect(":");
        Term other = binary(level);
        left = made(Kind::conditional, first, word, std::move(left), std::move(chosen), std::move(other));
      } else {
        Term right = binary(level + 1);
        left = made(Kind::binary, first, word, std::move(left), std::move(right));
      }
    }
    depth_ = depth;
    return left;
  }

  /// How many tokens from here are a type in brackets, or 0.
  [[nodiscard]] std::size_t cast_length() const {
    if (peek() != "(" || !is_identifier(peek(1))) return 0;
    std::size_t end = 2;
    while (is_identifier(peek(end)) || peek(end) == "*") ++end;
    if (peek(end) != ")") return 0;
    const std::string_view after = peek(end + 1);
    const bool has_type =
        type_named(peek(1)) || is_among(peek(1), "const global constant signed struct unsigned");
    const bool has_operand = is_identifier(after) || is_number(after) || is_among(after, "( { ~ !");
    return has_type || has_operand ? end + 1 : 0;
  }

  Term unary() {
    deepen();
    const std::size_t first = next_;
    if (is_among(peek(), "+ - ! ~ * &")) {
      const std::string_view word = take();
      Term operand = unary();
      return made(Kind::unary, first, word, std::move(operand));
    }
    const std::size_t length = cast_length();
    if (length == 0) return postfix(primary(), first);

    const std::string_view type = {peek(1).begin(), peek(length - 2).end()};
    next_ += length;
    const std::optional<Type> known = type_named(type);
    const bool is_list =
        peek() == "{" || (peek() == "(" && (!known || known->lanes() > 1) && cast_length() == 0);
    Term operand = is_list ? list() : unary();
    return postfix(made(Kind::cast, first, type, std::move(operand)), first);
  }

  Term list() {
    const std::size_t first = next_;
    const unsigned depth = depth_;
    deepen();
    const std::string_view end = take() == "{" ? "}" : ")";
    std::vector<Term> items;
    while (!takes(end)) {
      if (peek() == "." && peek(2) == "=") next_ += 3;
      items.push_back(peek() == "{" ? list() : binary(above_comma));
      if (peek() != end) expect(",");
    }
    depth_ = depth;
    Term term = made(Kind::list, first, {});
    term.operands = std::move(items);
    return term;
  }

  Term primary() {
    const std::size_t first = next_;
    const std::string_view token = take();
    if (is_number(token)) return made(Kind::number, first, token);
    if (token[0] == '"' || token[0] == '\'') return made(Kind::quoted, first, token);
    if (token == "(") {
      Term inner = binary(0);
      expect(")");
      return made(Kind::brackets, first, {}, std::move(inner));
    }
    if (!is_identifier(token)) throw NoExpression();
    if (peek() != "(") return made(Kind::name, first, token);
    std::vector<Term> arguments = list().operands;
    Term call = made(Kind::call, first, token);
    call.operands = std::move(arguments);
    return call;
  }

  Term postfix(Term term, std::size_t first) {
    while (is_among(peek(), "[ . ->")) {
      deepen();
      if (take() == "[") {
        Term index = binary(0);
        expect("]");
        term = made(Kind::index, first, {}, std::move(term), std::move(index));
      } else {
        const std::string_view member = take();
        term = made(Kind::member, first, member, std::move(term));
      }
    }
    return term;
  }

  std::vector<std::string_view> tokens_;
  std::size_t next_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::vector<std::string_view> tokens_of(std::string_view text, bool with_comments) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const bool is_space = std::isspace(static_cast<unsigned char>(text[0])) != 0;
    const bool is_comment = text.starts_with("//") || text.starts_with("/*");
    const std::size_t length = is_space ? 1 : token_length(text);
    if (!is_space && (with_comments || !is_comment)) tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

bool is_number(std::string_view token) {
  if (token.starts_with('.')) token.remove_prefix(1);
  return !token.empty() && std::isdigit(static_cast<unsigned char>(token[0])) != 0;
}

bool is_float_number(std::string_view token) {
  const bool is_hexadecimal = token.starts_with("0x") || token.starts_with("0X");
  return token.find_first_of(is_hexadecimal ? ".pP" : ".eE") != std::string_view::npos;
}

bool is_among(std::string_view token, std::string_view list) {
  if (token.empty()) return false;
  for (std::size_t at = list.find(token); at != std::string_view::npos; at = list.find(token, at + 1)) {
    const std::size_t end = at + token.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

std::optional<Type> type_named(std::string_view word) {
  if (word == "bool") return Type::boolean();
  if (word == "unsigned" || word == "unsigned int") return Scalar::u32;
  if (word == "size_t" || word == "unsigned long") return Scalar::u64;
  const std::string_view lanes = word.substr(std::min(word.find_first_of("123468"), word.size()));
  if (!lanes.empty() && !is_among(lanes, "2 3 4 8 16")) return std::nullopt;
  word.remove_suffix(lanes.size());
  for (auto k = static_cast<std::uint8_t>(Scalar::i8); k <= static_cast<std::uint8_t>(Scalar::f64); ++k) {
    if (Type(Scalar{k}).name() != word) continue;
    return Type(Scalar{k}, lanes.empty() ? 1 : (lanes == "3" ? 4 : std::stoi(std::string(lanes))));
  }
  return std::nullopt;
}

std::optional<Term> parse(std::string_view text) {
  try {
    return Parser(text).whole();
  } catch (const NoExpression&) {
    return std::nullopt;
  }
}

}  // namespace cltally::detail
