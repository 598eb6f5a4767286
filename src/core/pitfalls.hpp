// Text that is valid C, but that C reads otherwise than people mean it.
#pragma once

#include <string>

#include "core/syntax.hpp"

namespace cltally::detail {

/// Throws CompileError, which quotes `text` and gives the reason.
[[noreturn]] void refuse_text(std::string_view text, const std::string& reason);

/// Refuses what is wrong whatever the types, with the likely intent. `tree` is null if the text has none.
/// `names` is a list, with spaces, of the variables.
void refuse_pitfalls(std::string_view text, const Term* tree, std::string_view names);

/// What to add to the `message` of a text that does not compile, if it has a habit from Python. Else empty.
std::string advice_on(std::string_view text, std::string_view message);

}  // namespace cltally::detail
