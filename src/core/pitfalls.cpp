#include "core/pitfalls.hpp"

#include <algorithm>

#include "cltally/error.hpp"

namespace cltally::detail {
namespace {

using Kind = Term::Kind;

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

/// Without its brackets and its sign.
const Term& bare(const Term& term) {
  const bool wraps = term.kind == Kind::brackets || (term.kind == Kind::unary && is_among(term.word, "+ -"));
  return wraps ? bare(term.operands[0]) : term;
}

bool is_constant(const Term& term) {
  if (term.kind == Kind::number || term.kind == Kind::quoted) return true;
  const bool combines = is_among(term.word, "+ - * /") || term.kind == Kind::brackets;
  return combines && std::ranges::all_of(term.operands, is_constant);
}

bool is_zero(const Term& term) {
  std::string_view digits = bare(term).kind == Kind::number ? bare(term).word : "1";
  const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  digits = digits.substr(is_hexadecimal ? 2 : 0);
  digits = digits.substr(0, digits.find_first_of(is_hexadecimal ? "pPuUlL" : "eEfFhHuUlL"));
  return digits.find_first_not_of("0.") == std::string_view::npos;
}

bool may_have_effect(const Term& term) {
  return term.kind == Kind::call || term.is("=") || std::ranges::any_of(term.operands, may_have_effect);
}

std::string chain_problem(const Term& term) {
  const Term& left = term.operands[0];
  const Term& right = term.operands[1];
  // As in a < 0 == b < 0, which asks whether both hold or neither.
  if (left.is_comparison() == right.is_comparison()) return {};
  const Term& inner = left.is_comparison() ? left : right;
  const std::string intent =
      left.is_comparison()
          ? joined(left.text, " && ", left.operands[1].text, " ", term.word, " ", right.text)
          : joined(left.text, " ", term.word, " ", right.operands[0].text, " && ", right.text);
  return joined("C would compare the 0 or 1 that ", inner.text, " gives; write ", intent);
}

std::string logic_problem(const Term& term) {
  const Term& left = term.operands[0];
  const Term& right = term.operands[1];
  if (!is_constant(left) && !is_constant(right)) return {};
  const Term& constant = is_constant(right) ? right : left;
  const std::string problem = joined("the constant ", constant.text, " beside ", term.word, " is always ",
                                     is_zero(constant) ? "false" : "true");
  if (!left.is_comparison()) return problem + "; write a whole comparison on each side";
  return joined(problem, "; write ", left.text, " ", term.word, " ", left.operands[0].text, " ", left.word,
                " ", right.text);
}

std::string bitwise_problem(const Term& term) {
  const Term& left = term.operands[0];
  const Term& right = term.operands[1];
  if (!left.is_comparison() && !right.is_comparison()) return {};
  const auto is_truth = [](const Term& side) {
    return bare(side).is_comparison() || bare(side).is("| && ||");
  };
  if (is_truth(left) && is_truth(right)) {
    if (term.word == "|") return {};
    return joined("comparisons beside ", term.word, " need brackets; write (", left.text, ") ",
                  term.word == "&" ? "&&" : "!=", " (", right.text, ")");
  }
  const Term& comparison = right.is_comparison() ? right : left;
  return joined("C would apply ", term.word, " to the 0 or 1 that ", comparison.text,
                " gives; put brackets round the operands of ", term.word,
                term.word == "^" ? ". It is an exclusive or: for a power, multiply or call pow" : "");
}

std::string problem_of(const Term& term) {
  if (term.is_comparison()) return chain_problem(term);
  if (term.is("&& ||")) return logic_problem(term);
  if (term.is("& ^ |")) return bitwise_problem(term);
  if (term.is(",") && !may_have_effect(term.operands[0])) {
    return joined("C would ignore the ", term.operands[0].text,
                  " before the comma; write a decimal with a point, no marks between thousands, and && "
                  "between conditions");
  }
  if (term.is("/ %") && is_zero(term.operands[1])) {
    // 1.0 / 0.0 is a known way to write an infinity.
    const bool is_infinity = is_constant(term.operands[0]) && is_float_number(term.text);
    if (!is_infinity) return joined(term.text, " divides by zero");
  }
  return {};
}

void refuse_in_tree(std::string_view text, const Term& term) {
  if (const std::string problem = problem_of(term); !problem.empty()) refuse_text(text, problem);
  for (const Term& operand : term.operands) refuse_in_tree(text, operand);
}

/// Whether what follows a // reads as a divisor rather than as words.
bool is_floor_division(std::string_view comment, std::string_view names) {
  const std::string_view rest = comment.substr(2);
  const auto tokens = tokens_of(rest);
  const auto first =
      std::ranges::find_if(tokens, [](std::string_view token) { return !is_among(token, "( -"); });
  if (first == tokens.end() || !(is_number(*first) || is_among(*first, names))) return false;
  return first + 1 == tokens.end() || !is_word_character(first[1][0]);
}

}  // namespace

void refuse_text(std::string_view text, const std::string& reason) {
  throw CompileError(joined("the expression \"", text, "\" is refused: ", reason));
}

void refuse_pitfalls(std::string_view text, const Term* tree, std::string_view names) {
  if (tree != nullptr) refuse_in_tree(text, *tree);
  for (const std::string_view token : tokens_of(text, true)) {
    if (token.starts_with("//") && token.data() != text.data() && is_floor_division(token, names))
      refuse_text(text,
                  "// starts a comment in C; write /, which rounds integers towards zero, or floor(a / b)");
    if (token[0] == '0' && is_number(token.substr(1)) && !is_float_number(token)) {
      const std::size_t zeros = std::min(token.find_first_not_of('0'), token.find_last_of("0123456789"));
      refuse_text(text, joined("C would read ", token, " as octal; write ", token.substr(zeros)));
    }
  }
}

std::string advice_on(std::string_view text, std::string_view message) {
  struct Habit {
    std::string_view words;
    std::string_view advice;
  };
  static constexpr Habit habits[] = {{"and or not", "&&, || and ! for and, or and not"},
                                     {"True False", "true and false"},
                                     {"if else", "c ? a : b for a choice"},
                                     {"np numpy math torch", "functions without a module's name"},
                                     {"nan inf", "isnan(x), NAN and INFINITY"},
                                     {"=", "== to compare"}};
  const auto write = [](std::string_view advice) { return joined(". In OpenCL C, write ", advice); };
  const std::vector<std::string_view> tokens = tokens_of(text);
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(tokens, [&](std::string_view token) { return is_among(token, words); });
  };
  const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
  for (const Habit& habit : habits) {
    if (has(habit.words)) return write(habit.advice);
  }
  if (text.find("**") != std::string_view::npos) return write("x * x or pow(x, y) for a power");
  if (has("%") && says("invalid operands")) return write("fmod(x, y) for the remainder of floats");
  if (!says("ambiguous") && !says("no matching")) return {};
  return write("fabs, fmin and fmax for floats, and cast an integer for a float's function: sqrt((double)x)");
}

}  // namespace cltally::detail
