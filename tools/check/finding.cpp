#include "check/finding.hpp"

#include <nlohmann/json.hpp>

namespace cltally::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt, file, line, column, text, label)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, kernel, variable, summary, excerpts, why, fix, replacement,
                                   sequence, count, indices, work_items, cause, in_local_memory,
                                   exceeds_device_limit, withdrawn)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Readback, kernel, variable, writer, bytes, hash, first_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observations, findings, readbacks, obstacles)

std::string serialize(const Observations& observations) {
  // Kernel source need not be UTF-8.
  return nlohmann::json(observations).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Observations deserialize(const std::string& text) { return nlohmann::json::parse(text).get<Observations>(); }

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  text.append(" ").append(noun);
  if (count != 1) text += noun.ends_with("ch") ? "es" : "s";
  return text;
}

}  // namespace cltally::check
