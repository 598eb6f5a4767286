// Lists such as "tiny,scan.rows=4", as environment variables and stored tunings hold them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cltally::detail {

struct Setting {
  std::string_view text;
  /// What precedes any "=".
  std::string_view name;
  /// What follows it, if that is a whole number.
  std::optional<std::uint64_t> number;
};

/// The settings point into `list`.
inline std::vector<Setting> split_settings(std::string_view list, char separator = ',') {
  std::vector<Setting> settings;
  while (!list.empty()) {
    const std::string_view text = list.substr(0, list.find(separator));
    list.remove_prefix(std::min(text.size() + 1, list.size()));
    const std::string_view name = text.substr(0, text.find('='));
    const std::string_view digits = text.substr(std::min(name.size() + 1, text.size()));
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    const bool is_number = error == std::errc() && end == digits.data() + digits.size();
    settings.push_back({text, name, is_number ? std::optional(number) : std::nullopt});
  }
  return settings;
}

}  // namespace cltally::detail
