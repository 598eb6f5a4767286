#include "core/reading.hpp"

#include <algorithm>

#include "cltally/error.hpp"
#include "core/meaning.hpp"
#include "core/pitfalls.hpp"
#include "core/types.hpp"

namespace cltally {
namespace detail {
namespace {

using Kind = Term::Kind;
using Unsigned = Meaning::Unsigned;

struct Reading {
  Meaning meaning;
  std::string code;

  void cast(const char* function, Type type) {
    code = function + ('(' + code + ')');
    meaning = {.type = type};
  }
};

class Reader {
 public:
  Reader(const Expression& expression, const std::vector<Variable>& variables) : text_(expression.text) {
    for (const Variable& variable : variables)
      names_[variable.name] = Meaning::of(variable.type, variable.is_array);
    names_.emplace("i", Meaning{.type = Scalar::u64, .origin = Unsigned::count});
    if (const auto id = names_.find("id"); id != names_.end()) id->second.origin = Unsigned::count;
    for (const Argument& argument : expression.arguments) add(argument);
    for (const auto& [name, meaning] : names_) variables_ += name + ' ';
    add_declared(expression.definitions, names_);
    add_macros(expression.definitions);
  }

  Reading whole() {
    const std::optional<Term> tree = parse(text_);
    refuse_pitfalls(text_, tree ? &*tree : nullptr, variables_);
    if (!tree) return {{}, std::string(text_)};
    return read(*tree, false);
  }

 private:
  void add(const Argument& argument) {
    const auto* value = std::get_if<Value>(&argument.value);
    Meaning& meaning = names_[argument.name];
    meaning = Meaning::of(value != nullptr ? value->type() : std::get<AnyArray>(argument.value).type(),
                          value == nullptr);
    if (value == nullptr || value->type().lanes() != 1) return;
    meaning.is_literal = argument.is_literal;
    meaning.may_be_negative &= has_top_bit(*value);
    meaning.origin = has_top_bit(*value) ? Unsigned::asked : Unsigned::count;
  }

  /// One without parameters means what its body does.
  void add_macros(std::string_view definitions) {
    for (const std::string_view directive : tokens_of(definitions)) {
      const auto words =
          directive[0] == '#' ? tokens_of(directive.substr(1)) : std::vector<std::string_view>();
      if (words.size() < 3 || words[0] != "define") continue;
      const bool has_parameters = words[2] == "(" && words[2].begin() == words[1].end();
      const auto body = has_parameters ? std::nullopt : parse({words[2].begin(), directive.end()});
      Meaning meaning;
      try {
        if (body) meaning = read(*body, false).meaning;
      } catch (const CompileError&) {
        // Definitions are plain C.
      }
      names_[std::string(words[1])] = meaning;
    }
  }

  /// `in_comparison` holds for arithmetic whose value is compared.
  Reading read(const Term& term, bool in_comparison) {
    const bool passes_on =
        term.kind == Kind::brackets || term.kind == Kind::conditional || is_among(term.word, "+ - * /");
    std::vector<Reading> parts;
    for (const Term& operand : term.operands)
      parts.push_back(read(operand, term.is_comparison() || (in_comparison && passes_on)));

    if (term.kind == Kind::binary || term.kind == Kind::conditional) {
      if (auto replaced = balance(term, in_comparison, parts[parts.size() - 2], parts.back()))
        return *replaced;
    }
    Reading whole = {meaning_of(term, parts), {}};
    const char* copied = term.text.data();
    for (std::size_t k = 0; k < parts.size(); ++k) {
      whole.code.append(copied, term.operands[k].text.data()).append(parts[k].code);
      copied = term.operands[k].text.data() + term.operands[k].text.size();
    }
    whole.code.append(copied, term.text.data() + term.text.size());
    // A boolean in memory may be any byte.
    const bool is_loaded = term.kind == Kind::index || term.kind == Kind::member ||
                           (term.kind == Kind::unary && term.word == "*");
    if (is_loaded && whole.meaning.is_truth() && !takes_addresses())
      whole.code = "(uchar)(" + whole.code + " != 0)";
    return whole;
  }

  [[nodiscard]] bool takes_addresses() const {
    const auto tokens = tokens_of(text_);
    return std::ranges::adjacent_find(
               tokens, [](auto a, auto b) { return is_among(a, "( ,") && b == "&"; }) != tokens.end();
  }

  /// Casts two operands where C's conversion would change a value. Returns the whole term if that is not
  /// enough.
  std::optional<Reading> balance(const Term& term, bool in_comparison, Reading& left, Reading& right) const {
    const bool compares = term.is_comparison();
    if (!compares && !term.is("+ - * / %") && term.kind != Kind::conditional) return std::nullopt;
    if (compares || in_comparison) {
      narrow_literal(left, right.meaning);
      narrow_literal(right, left.meaning);
    }
    if (term.word == "-" && left.meaning.origin == Unsigned::count && left.code.starts_with("abs"))
      widen(left);

    const bool left_wraps = makes_unsigned(right.meaning, left.meaning);
    if (!left_wraps && !makes_unsigned(left.meaning, right.meaning)) return std::nullopt;
    Reading& positive = left_wraps ? right : left;
    const Reading& negative = left_wraps ? left : right;
    const Type type = positive.meaning.type.value();
    if (!compares && positive.meaning.origin == Unsigned::asked) return std::nullopt;
    if (type == Scalar::u32 || (type == Scalar::u64 && positive.meaning.origin == Unsigned::count)) {
      widen(positive);
      return std::nullopt;
    }
    if (!compares || type.lanes() != 1) {
      refuse_text(text_, "C would make " + negative.code + ", which may be negative, a " + type.name() +
                             " beside " + positive.code + "; cast one of them to the type that you mean");
    }
    const std::string order = "cltally_compare(" + negative.code + ", " + positive.code + ')';
    const std::string word(term.word);
    return Reading{Meaning::of(Type::boolean()),
                   left_wraps ? order + ' ' + word + " 0" : "0 " + word + ' ' + order};
  }

  static void widen(Reading& count) {
    if (count.meaning.is_integer() && count.meaning.type.value().lanes() == 1)
      count.cast("(long)", Scalar::i64);
  }

  static void narrow_literal(Reading& literal, const Meaning& other) {
    if (!literal.meaning.is_literal || literal.meaning.type != Scalar::f64 || !other.is_float()) return;
    const Scalar scalar = other.type.value().scalar();
    if (scalar == Scalar::f32) literal.cast("(float)", scalar);
    if (scalar == Scalar::f16) literal.cast("cltally_as_half", scalar);
    if (scalar == Scalar::bf16) literal.cast("cltally_as_bfloat16", scalar);
  }

  /// Whether C converts `other` to an unsigned type that cannot hold it.
  static bool makes_unsigned(const Meaning& one, const Meaning& other) {
    const Meaning both = common(one, other);
    return other.is_integer() && other.may_be_negative && both.is_integer() && !both.type.value().is_signed();
  }

  [[nodiscard]] Meaning meaning_of(const Term& term, const std::vector<Reading>& parts) const {
    std::vector<Meaning> operands;
    operands.reserve(parts.size());
    for (const Reading& part : parts) operands.push_back(part.meaning);
    const auto declared = names_.find(term.word);
    switch (term.kind) {
      case Kind::number:
        return meaning_of_number(term.word);
      case Kind::quoted:
        return term.word[0] == '\'' ? meaning_of_number("1") : Meaning();
      case Kind::name:
        return declared != names_.end() ? declared->second : meaning_of_constant(term.word);
      case Kind::call:
        return declared != names_.end() ? declared->second : meaning_of_call(term.word, operands);
      case Kind::brackets:
        return operands[0];
      case Kind::unary:
        return meaning_of_unary(term, operands[0]);
      case Kind::binary:
        return meaning_of_binary(term, operands[0], operands[1]);
      case Kind::conditional:
        return operands[1].type == operands[2].type && (operands[1].is_truth() || !operands[1].is_number())
                   ? operands[1]
                   : common(operands[1], operands[2]);
      case Kind::cast:
        return meaning_of_cast(term.word, operands[0]);
      case Kind::index:
        return operands[0].is_pointer ? Meaning::of(operands[0].type) : Meaning();
      case Kind::member:
        return meaning_of_member(operands[0], term.word);
      case Kind::list:
        break;
    }
    return {};
  }

  [[nodiscard]] Meaning meaning_of_unary(const Term& term, const Meaning& operand) const {
    if (term.word == "*" || term.word == "&") return Meaning::of(operand.type, term.word == "&");
    if (term.word == "!") return truth_of(operand);
    if (term.word == "~" && operand.is_truth())
      refuse_text(text_, "~ turns both 0 and 1 into a number that is true; write !" +
                             std::string(term.operands[0].text));
    Meaning result = promoted(operand);
    if (term.word != "+") result.may_be_negative = Meaning::of(result.type).may_be_negative;
    return result;
  }

  /// Comparisons of vectors give vectors of masks, whose type is left open.
  static Meaning truth_of(const Meaning& operand) {
    return operand.type && operand.type->lanes() == 1 ? Meaning::of(Type::boolean()) : Meaning();
  }

  static Meaning meaning_of_binary(const Term& term, const Meaning& left, const Meaning& right) {
    if (term.is(", =")) return term.word == "," ? right : left;
    if (term.is("<< >>")) return promoted(left);
    Meaning result = common(left, right);
    if (term.is_comparison() || term.is("&& ||")) return truth_of(result);
    if (term.is("& | ^") && left.is_truth() && right.is_truth()) return left;
    if (term.word == "&") result.may_be_negative &= left.may_be_negative && right.may_be_negative;
    if (term.word == "-") result.may_be_negative = Meaning::of(result.type).may_be_negative;
    if (result.is_float() && is_short_float(result.type.value()))
      result.type = Type(Scalar::f32, result.type.value().lanes());
    return result;
  }

  [[nodiscard]] Meaning meaning_of_cast(std::string_view name, const Meaning& operand) const {
    Meaning result = Meaning::of(type_named(name));
    for (const auto& [variable, meaning] : names_) {
      if (meaning.type && meaning.type->is_struct() && meaning.type->name() == name)
        result = Meaning::of(meaning.type);
    }
    result.origin = Unsigned::asked;
    const bool widens = result.type == Scalar::i64 && operand.is_integer() &&
                        (operand.type != Scalar::u64 || operand.origin == Unsigned::count);
    if (widens) result.may_be_negative = operand.may_be_negative;
    return result;
  }

  std::string_view text_;
  Names names_;
  /// A list with spaces.
  std::string variables_;
};

/// For integers.
bool holds(Type type, const Meaning& value) {
  const Type own = value.type.value();
  if (own.is_boolean() || type == own) return true;
  if (type.is_boolean() || type.lanes() != own.lanes() || (value.may_be_negative && !type.is_signed()))
    return false;
  return greatest_integer(type.scalar()) >= greatest_integer(own.scalar());
}

}  // namespace

std::string as_c(const Expression& expression, const std::vector<Variable>& variables) {
  return Reader(expression, variables).whole().code;
}

bool has_top_bit(const Value& value) {
  const Type type = value.type();
  return !type.is_float() && type.lanes() == 1 && widened(type, value.data()) >> 63U != 0;
}

}  // namespace detail

Type expression_type(const Expression& expression, Type input, const std::vector<Variable>& variables) {
  const detail::Meaning value = detail::Reader(expression, variables).whole().meaning;
  if (!value.type || value.is_pointer) {
    // Text that is no expression gets the compiler's own message later.
    if (input.is_float() || input.is_struct() || !detail::parse(expression.text)) return input;
    throw CompileError("the expression \"" + expression.text +
                       "\" does not show the type of its value: check its names, cast any integer for a "
                       "float's function, or give the type" +
                       detail::advice_on(expression.text, ""));
  }
  Type own = *value.type;
  if (own.is_struct() || input.is_struct()) return own;
  if (input.is_float()) return {input.scalar(), own.lanes()};
  if (own.is_float()) return own;
  if (own == Scalar::u64 && value.origin == detail::Unsigned::count && input != own) own = Scalar::i64;
  detail::Meaning kept = value;
  kept.type = own;
  if (!detail::holds(input, kept)) return own;
  return input.lanes() == own.lanes() ? input : Type(input.scalar(), own.lanes());
}

}  // namespace cltally
