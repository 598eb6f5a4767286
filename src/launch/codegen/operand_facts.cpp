#include "launch/codegen/operand_facts.hpp"

#include <algorithm>
#include <cctype>

#include "core/types.hpp"

namespace cltally::detail {

Substitutions operand_names(const std::string& name) {
  std::string upper_case = name;
  std::ranges::transform(name, upper_case.begin(), [](unsigned char c) { return std::toupper(c); });
  return {{"name", name}, {"NAME", upper_case}};
}

Substitutions operand_facts(const std::string& name, Type type, const std::string& type_name) {
  const std::size_t size = Type(type.scalar()).size();
  const bool is_bfloat16 = type.scalar() == Scalar::bf16;
  Substitutions facts = {{"type", type_name},
                         {"bits", bits_type(type).name()},
                         {"word", size == 8 ? "ulong" : "uint"},
                         {"size", std::to_string(size)},
                         {"lanes", type.lanes() > 1 ? std::to_string(type.lanes()) : ""},
                         {"digits", size == 8 ? "53" : (size == 4 ? "24" : (is_bfloat16 ? "8" : "11"))},
                         {"is_struct", flag(type.is_struct())},
                         {"is_float", flag(type.is_float())},
                         {"is_half", flag(type.scalar() == Scalar::f16)},
                         {"is_bfloat16", flag(is_bfloat16)},
                         {"is_signed", flag(type.is_signed())}};
  facts.merge(operand_names(name));
  return facts;
}

}  // namespace cltally::detail
