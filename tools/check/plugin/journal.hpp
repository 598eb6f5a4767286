#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "check/channel.hpp"
#include "check/finding.hpp"

namespace cltally::check {

/// The plug-in's end of the channel: this process's findings, each stored once under a key.
class Journal {
 public:
  /// Counts one occurrence. For the first, `describe` fills in the finding, which is saved at once.
  template <typename Describe>
  Finding& record(const std::string& key, Kind kind, Describe&& describe) {
    const auto [entry, is_new] = observations_.findings.try_emplace(key);
    Finding& finding = entry->second;
    ++finding.count;
    if (is_new) {
      finding.kind = kind;
      finding.sequence = observations_.findings.size();
      describe(finding);
      save();
    }
    unsaved_ = true;  // Also after saving, since the caller goes on to widen the ranges.
    return finding;
  }

  /// Takes back occurrences, such as failed calls that the program went on to repeat with success.
  void discount(const std::string& key, std::uint64_t occurrences);
  void set_withdrawn(const std::string& key, bool withdrawn);
  bool stands(const std::string& key) const;

  void add_obstacle(const std::string& key, const std::string& reason);
  void remove_obstacle(const std::string& key);
  bool has_obstacle() const { return !observations_.obstacles.empty(); }

  bool wants_readbacks() const { return wants_readbacks_; }
  Readback& readback(const std::string& key);

  channel::Activity& activity() { return *activity_; }
  void show_call(std::string_view name);
  void show_kernel(std::string_view name);

  void save();
  /// Saves new counts, but not so often that a program of many small launches is slowed.
  void save_if_due();

 private:
  friend Journal& journal();
  Journal();
  void open_files();

  Observations observations_;
  std::string path_stem_;
  channel::Activity* activity_ = nullptr;
  bool wants_readbacks_;
  bool unsaved_ = false;
  unsigned saves_ = 0;
  std::chrono::steady_clock::time_point last_save_;
};

Journal& journal();

}  // namespace cltally::check
