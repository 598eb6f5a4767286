#pragma once

#include <string>
#include <string_view>

#include "io/file_content.hpp"

namespace cltally::cli {

/// The text as UTF-8, with no byte-order mark. Such a mark overrules `encoding`. Throws DataError if the file
/// is not text, and RunError for an unknown encoding.
[[nodiscard]] FileContent as_text(FileContent file, const std::string& encoding);

/// In Unicode's form NFC, in which an accented letter has one spelling. Invalid bytes stay as they are.
[[nodiscard]] std::string composed(const std::string& text);

/// Ignores case in any alphabet, and how accented letters are composed.
[[nodiscard]] bool same_but_for_case(std::string_view a, std::string_view b);

}  // namespace cltally::cli
