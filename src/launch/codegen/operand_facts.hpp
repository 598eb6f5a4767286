// What the files in kernels/types and kernels/operands are told about an operand.
#pragma once

#include "cltally/type.hpp"
#include "launch/codegen/source.hpp"

namespace cltally::detail {

/// A truth value as the preprocessor takes it.
inline std::string flag(bool value) { return value ? "1" : "0"; }

/// The ${name}, ${type}, ${bits} and so on of an operand. `type_name` is what the program calls `type`.
Substitutions operand_facts(const std::string& name, Type type, const std::string& type_name);

/// ${name} and ${NAME} alone.
Substitutions operand_names(const std::string& name);

}  // namespace cltally::detail
