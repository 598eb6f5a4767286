#pragma once

#include <string>

#include "io/file_content.hpp"

namespace cltally::cli {

/// The text as UTF-8, with no byte-order mark. Such a mark overrules `encoding`. Throws DataError if the file
/// is not text, and RunError for an unknown encoding.
[[nodiscard]] FileContent as_text(FileContent file, const std::string& encoding);

/// In Unicode's form NFC, in which an accented letter has one spelling. Invalid bytes stay as they are.
[[nodiscard]] std::string composed(const std::string& text);

}  // namespace cltally::cli
