#include "tuning/stored.hpp"

#include <algorithm>
#include <cctype>

#include "cltally/error.hpp"
#include "core/private_file.hpp"
#include "core/settings.hpp"
#include "core/support.hpp"

namespace cltally::detail {
namespace {

namespace fs = std::filesystem;

/// Raise it when the format changes, or when a kernel changes so much that old measurements mislead.
constexpr int version = 1;
constexpr std::string_view last_line = "end\n";
constexpr std::uint64_t max_file_bytes = 16U << 10U;

/// Empty if there is no folder.
fs::path tuning_file(const DeviceFacts& facts, Path path) {
  constexpr std::size_t longest = 160;
  std::string name = (facts.device.platform + ' ' + facts.device.name + ' ' + facts.mask).substr(0, longest);
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '-';
  name.erase(name.find_last_not_of('-') + 1);
  const fs::path folder = user_folder("CLTALLY_TUNING_DIR", "XDG_CONFIG_HOME", "APPDATA", ".config");
  return folder.empty() ? folder : folder / (name + '.' + std::string(name_of(path)) + ".tuning");
}

/// The driver is left out, since a new one seldom changes what suits the hardware.
std::string heading(const DeviceFacts& facts, Path path) {
  return "cltally tuning " + std::to_string(version) + "\nplatform: " + facts.device.platform +
         "\ndevice: " + facts.device.name + "\nmask: " + facts.mask +
         "\npath: " + std::string(name_of(path)) + '\n';
}

[[noreturn]] void fail_to_write(const fs::path& file) {
  throw DeviceError("cannot write " + file.string() +
                    ". Its folder must be yours alone to write to; CLTALLY_TUNING_DIR chooses another.");
}

}  // namespace

std::span<const std::uint64_t> candidates_for(std::string_view name) {
  static constexpr std::uint64_t passes[] = {1, 2};
  static constexpr std::uint64_t groups[] = {64, 128, 256, 512};
  static constexpr std::uint64_t rows[] = {1, 2, 4, 8};
  static constexpr std::uint64_t groups_per_unit[] = {1, 2, 4, 8, 16};
  static constexpr std::uint64_t windows[] = {16, 32, 64, 128, 256};
  if (name == "look_back_window") return windows;
  if (name == "scan_passes" || name == "select_passes") return passes;
  for (const std::string kernel :
       {"reduce", "exact_sum", "scan", "scan_tiles", "exact_scan", "select", "select_tiles", "bincount"}) {
    if (name == kernel + ".group") return groups;
    if (name == kernel + ".rows") return rows;
    if (name == kernel + ".groups_per_unit") return groups_per_unit;
  }
  return {};
}

fs::path prepare_tuning_file(const DeviceFacts& facts, Path path) {
  fs::path file = tuning_file(facts, path);
  if (file.empty())
    throw DeviceError("there is no folder to store a tuning in. Set CLTALLY_TUNING_DIR to one.");
  if (!make_private_folder(file.parent_path()) || !may_create_files_in(file.parent_path()))
    fail_to_write(file);
  return file;
}

void store_tuning(const DeviceFacts& facts, Path path, std::string_view settings) {
  const fs::path file = prepare_tuning_file(facts, path);
  std::string content = heading(facts, path);
  for (const Setting& setting : split_settings(settings)) content.append(setting.text).append("\n");
  if (!write_private_file(file, content.append(last_line))) fail_to_write(file);
}

std::string load_tuning(const DeviceFacts& facts, Path path) {
  const fs::path file = tuning_file(facts, path);
  const std::string content = file.empty() ? "" : read_private_file(file, max_file_bytes).value_or("");
  const std::string expected = heading(facts, path);
  if (!content.starts_with(expected)) return {};
  std::string_view lines = std::string_view(content).substr(expected.size());
  if (!lines.ends_with(last_line)) return {};
  lines.remove_suffix(last_line.size());

  std::string settings;
  for (const Setting& setting : split_settings(lines, '\n')) {
    const auto allowed = candidates_for(setting.name);
    if (std::find(allowed.begin(), allowed.end(), setting.number.value_or(0)) == allowed.end()) return {};
    settings.append(settings.empty() ? "" : ",").append(setting.text);
  }
  return settings;
}

}  // namespace cltally::detail
