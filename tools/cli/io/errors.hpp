#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace cltally::cli {

inline constexpr int exit_bad_data = 1;
inline constexpr int exit_cannot_run = 2;

/// The content of an input is wrong or ambiguous.
class DataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command is wrong, or a file cannot be opened or written.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Text with its control characters spelled out, so that a file cannot drive the user's terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// The same in quotes, and cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// "FILE, line N".
[[nodiscard]] std::string line_place(std::string_view file, std::uint64_t line);

/// For a cell that is empty, or whose text says so.
[[nodiscard]] std::string empty_cell_message(std::string_view place, std::string_view text);

/// Throws RunError: "cannot ACTION FILE: " and the reason.
[[noreturn]] void fail_with(std::error_code reason, std::string_view action, std::string_view file);
[[noreturn]] void fail_with_errno(std::string_view action, std::string_view file);

}  // namespace cltally::cli
