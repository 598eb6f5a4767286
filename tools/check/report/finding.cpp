#include "check/report/finding.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace cltally::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt, file, line, column, text, label, is_call)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Frame, function, file, line, module, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchShape, number, global, local)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, is_warning, kernel, variable, summary, excerpts, sizes, why,
                                   fix, replacement, launch, stack, sequence, count, indices, work_items,
                                   cause, spoils, buffer, gauge, in_local_memory, exceeds_device_limit,
                                   withdrawn)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Readback, kernel, variable, writer, launch, bytes, hash, first_values,
                                   floats, is_single_precision)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Observations, findings, readbacks, obstacles)

void Readback::add_float(std::uint64_t position, double value) {
  const std::size_t slot = position % values_kept;
  if (floats.size() <= slot) floats.resize(slot + 1);
  if (std::isfinite(floats[slot] + value)) {
    floats[slot] += value;
  } else {
    hash = hash * 31 + position * 4 + (std::isnan(value) ? 1 : value > 0 ? 2 : 3);
  }
}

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
