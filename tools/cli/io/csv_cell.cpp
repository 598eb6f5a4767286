#include "io/csv_cell.hpp"

#include <algorithm>
#include <array>

#include "io/ascii.hpp"
#include "io/number_parser.hpp"

namespace cltally::cli {
namespace {

/// Some spreadsheets take the full-width forms too.
constexpr std::array<std::string_view, 11> formula_starts{"=",  "+",      "-",      "@",      "\t",    "\r",
                                                          "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"};

bool needs_apostrophe(std::string_view text) {
  if (text.starts_with('-') && is_digit(text.back()) && is_number(text)) return false;
  // Text that has such an apostrophe already gets another, so that different texts stay different.
  text.remove_prefix(std::min(text.find_first_not_of("' "), text.size()));
  return std::ranges::any_of(formula_starts, [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string cell = needs_apostrophe(text) ? "'" : "";
  if (text.find_first_of(",;|\t\"\r\n") == std::string_view::npos) return cell.append(text);
  for (const char each : text) cell.append(each == '"' ? 2 : 1, each);
  return '"' + cell + '"';
}

}  // namespace cltally::cli
