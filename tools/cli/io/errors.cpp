#include "io/errors.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace cltally::cli {

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // U+0080 to U+009F are controls too.
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return '"' + printable(text) + '"';
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xc0) == 0x80) --length;
  return '"' + printable(text.substr(0, length)) + "...\"";
}

std::string line_place(std::string_view file, std::uint64_t line) {
  return fmt::format("{}, line {}", file, line);
}

std::string empty_cell_message(std::string_view place, std::string_view text) {
  return fmt::format("{}: {}; --skip-empty leaves such rows out", place,
                     text.empty() ? "the cell is empty" : in_quotes(text) + " marks an empty cell");
}

void fail_with(std::error_code reason, std::string_view action, std::string_view file) {
  throw RunError(fmt::format("cannot {} {}: {}", action, file, reason.message()));
}

void fail_with_errno(std::string_view action, std::string_view file) {
  fail_with({errno, std::generic_category()}, action, file);
}

}  // namespace cltally::cli
