#include "core/meaning.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/types.hpp"

namespace cltally::detail {
namespace {

constexpr std::string_view tests =
    "all any isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal "
    "isnotequal isordered isunordered signbit";
constexpr std::string_view float_functions =
    "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos cosh cospi "
    "cross "
    "degrees erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot ldexp lgamma log log10 "
    "log1p "
    "log2 logb mad maxmag minmag mix nextafter normalize pow pown powr radians remainder rint rootn round "
    "rsqrt "
    "sign sin sinh sinpi smoothstep sqrt step tan tanh tanpi tgamma trunc";
/// Their result has the type of their first argument.
constexpr std::string_view like_their_argument =
    "add_sat bitselect clamp clz hadd mad24 mad_hi mad_sat max min mul24 mul_hi popcount rhadd rotate select "
    "sub_sat";

Type as_unsigned(Type type) {
  // Each unsigned type follows its signed one.
  return {static_cast<Scalar>(static_cast<unsigned>(type.scalar()) | 1U), type.lanes()};
}

unsigned lanes_in(std::string_view member, unsigned lanes) {
  if (is_among(member, "lo hi even odd")) return lanes / 2;
  return std::bit_ceil(static_cast<unsigned>(member.size()) - (is_among(member.substr(0, 1), "s S") ? 1 : 0));
}

}  // namespace

Meaning Meaning::of(std::optional<Type> type, bool is_pointer) {
  return {.type = type,
          .is_pointer = is_pointer,
          .may_be_negative = type && type->is_signed() && !type->is_float()};
}

Meaning meaning_of_number(std::string_view token) {
  if (is_float_number(token)) {
    const bool is_single = is_among(token.substr(token.size() - 1), "f F");
    return {.type = is_single ? Scalar::f32 : Scalar::f64, .is_literal = !is_single};
  }
  const bool is_hexadecimal = token.starts_with("0x") || token.starts_with("0X");
  std::uint64_t value = 0;
  std::from_chars(token.data() + (is_hexadecimal ? 2 : 0), token.data() + token.size(), value,
                  is_hexadecimal ? 16 : 10);
  const bool says_unsigned = token.find_first_of("uU") != std::string_view::npos;
  const bool says_long = token.find_first_of("lL") != std::string_view::npos;
  const bool is_long = says_long || value > (says_unsigned || is_hexadecimal ? UINT32_MAX : INT32_MAX);
  const Type type = is_long ? Scalar::i64 : Scalar::i32;
  const bool is_unsigned = says_unsigned || value > greatest_integer(type);
  return {
      .type = is_unsigned ? as_unsigned(type) : type, .is_literal = true, .origin = Meaning::Unsigned::asked};
}

Meaning meaning_of_constant(std::string_view name) {
  if (is_among(name, "true false")) return Meaning::of(Type::boolean());
  if (is_among(name, "FLT_MAX FLT_MIN FLT_EPSILON INFINITY NAN MAXFLOAT HUGE_VALF"))
    return Meaning::of(Scalar::f32);
  if (is_among(name, "DBL_MAX DBL_MIN DBL_EPSILON HUGE_VAL")) return Meaning::of(Scalar::f64);
  if (name.starts_with("M_")) return meaning_of_number(name.ends_with("_F") ? "1.0f" : "1.0");
  if (is_among(name, "CHAR_MIN SCHAR_MIN SHRT_MIN INT_MIN")) return Meaning::of(Scalar::i32);
  if (is_among(name, "CHAR_MAX SCHAR_MAX UCHAR_MAX SHRT_MAX USHRT_MAX INT_MAX"))
    return meaning_of_number("1");
  if (name == "LONG_MIN") return Meaning::of(Scalar::i64);
  if (name == "LONG_MAX") return meaning_of_number("1l");
  if (is_among(name, "UINT_MAX ULONG_MAX")) return meaning_of_number(name == "UINT_MAX" ? "1u" : "1ul");
  return {};
}

Meaning meaning_of_call(std::string_view name, const std::vector<Meaning>& arguments) {
  if (name.starts_with("convert_") || name.starts_with("as_")) {
    name.remove_prefix(name.find('_') + 1);
    Meaning converted = Meaning::of(type_named(name.substr(0, name.find('_'))));
    converted.origin = Meaning::Unsigned::asked;
    return converted;
  }
  if (name == "vload_half") return Meaning::of(Scalar::f16);
  if (name == "vload_bfloat16") return Meaning::of(Scalar::bf16);
  if (name == "ilogb") return Meaning::of(Scalar::i32);
  if (arguments.empty() || !std::ranges::all_of(arguments, &Meaning::is_number)) return {};

  const Type first = arguments[0].type.value();
  if (is_among(name, tests))
    return first.lanes() == 1 || name[0] == 'a' ? Meaning::of(Type::boolean()) : Meaning();
  if (is_among(name, "abs abs_diff") && !first.is_float()) {
    return {.type = as_unsigned(first),
            .origin = first.is_signed() ? Meaning::Unsigned::count : arguments[0].origin};
  }
  if (is_among(name, "dot length distance fast_length fast_distance")) return Meaning::of(first.scalar());
  if (is_among(name, float_functions) || name.starts_with("native_") || name.starts_with("half_")) {
    const auto widest = std::ranges::max(
        arguments, {}, [](const Meaning& each) { return each.is_float() ? each.type.value().size() : 0; });
    return widest.is_float() ? Meaning::of(widest.type) : Meaning();
  }
  if (!is_among(name, like_their_argument)) return {};
  Meaning result = Meaning::of(first);
  result.origin = arguments[0].origin;
  return result;
}

Meaning meaning_of_member(const Meaning& owner, std::string_view member) {
  if (!owner.type) return {};
  if (const StructLayout* layout = layout_of(*owner.type)) {
    const auto field = std::ranges::find(layout->fields, member, &Field::name);
    if (field == layout->fields.end()) return {};
    return Meaning::of(is_short_float(field->type) ? bits_type(field->type) : field->type,
                       field->length != 0);
  }
  const unsigned lanes = lanes_in(member, owner.type->lanes());
  return lanes >= 1 && lanes <= 16 ? Meaning::of(Type(owner.type->scalar(), lanes)) : Meaning();
}

Meaning promoted(Meaning value) {
  if (value.is_integer() && value.type.value().lanes() == 1 && value.type.value().size() < 4)
    value.type = Scalar::i32;
  return value;
}

Meaning common(const Meaning& a, const Meaning& b) {
  if (a.is_pointer || b.is_pointer) return a.is_pointer == b.is_pointer ? Meaning() : (a.is_pointer ? a : b);
  if (!a.is_number() || !b.is_number()) return {};
  // But for bfloat16, the scalars are listed in the order in which one is converted to another.
  const auto rank = [](const Meaning& each) {
    const Type type = each.type.value();
    return std::pair(type.lanes(), is_short_float(type) ? Scalar::f16 : type.scalar());
  };
  Meaning result = std::ranges::max(promoted(a), promoted(b), {}, rank);
  // Neither a half nor a bfloat16 holds the other.
  if (a.is_float() && rank(a) == rank(b) && a.type != b.type) result.type = Type(Scalar::f32, rank(a).first);
  result.is_literal = a.is_literal && b.is_literal;
  result.may_be_negative =
      Meaning::of(result.type).may_be_negative && (a.may_be_negative || b.may_be_negative);
  const auto origin = [](const Meaning& each) {
    return promoted(each).type.value().is_signed() ? Meaning::Unsigned::count : each.origin;
  };
  const bool is_asked = origin(a) == Meaning::Unsigned::asked || origin(b) == Meaning::Unsigned::asked;
  result.origin = is_asked ? Meaning::Unsigned::asked : std::min(origin(a), origin(b));
  return result;
}

void add_declared(std::string_view definitions, Names& names) {
  const std::vector<std::string_view> tokens = tokens_of(definitions);
  int depth = 0;
  std::optional<Type> type;
  bool is_pointer = false;
  bool in_initialiser = false;
  for (std::size_t k = 0; k + 1 < tokens.size(); ++k) {
    const std::string_view token = tokens[k];
    depth += static_cast<int>(is_among(token, "( [ {")) - static_cast<int>(is_among(token, ") ] }"));
    if (depth != 0) continue;
    if (is_among(token, "= , ;")) in_initialiser = token == "=";
    if (in_initialiser) continue;
    if (is_among(token, "; }")) {
      type.reset();
      is_pointer = false;
    } else if (const auto named = type_named(token)) {
      type = type && !named->is_float() && !type->is_signed() ? as_unsigned(*named) : *named;
    } else if (token == "*") {
      is_pointer = true;
    } else if (is_identifier(token) && is_among(tokens[k + 1], "( [ = , ;")) {
      names.emplace(token, Meaning::of(type, is_pointer || tokens[k + 1] == "["));
    }
  }
}

}  // namespace cltally::detail
