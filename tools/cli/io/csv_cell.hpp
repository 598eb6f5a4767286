#pragma once

#include <string>
#include <string_view>

namespace cltally::cli {

/// Text as a cell of CSV, in quotes if any usual separator would split it. If a spreadsheet would run it as a
/// formula, an apostrophe comes first, as OWASP advises.
[[nodiscard]] std::string csv_cell(std::string_view text);

}  // namespace cltally::cli
