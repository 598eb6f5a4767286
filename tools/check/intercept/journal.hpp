#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "check/report/channel.hpp"
#include "check/report/finding.hpp"

namespace cltally::check {

struct QueuedLaunch;

/// The checked process's end of the channel: its findings, each stored once under a key.
class Journal {
 public:
  /// Counts one occurrence. For the first, `make` returns the finding, which is saved at once.
  template <typename Make>
  Finding& record(const std::string& key, Make&& make) {
    const auto entry = observations_.findings.find(key);
    unsaved_ = true;  // Also after saving, since the caller goes on to widen the ranges.
    if (entry == observations_.findings.end()) return add(key, make());
    ++entry->second.count;
    return entry->second;
  }

  /// Adds a finding that stands only if its gauge is above zero when the process ends, however it ends.
  template <typename Make>
  void add_gauge(const std::string& key, Make&& make) {
    if (gauges_ == activity_->gauges.size() || observations_.findings.contains(key)) return;
    Finding finding = make();
    finding.gauge = ++gauges_;
    add(key, std::move(finding));
  }
  std::uint64_t& gauge(const std::string& key);

  /// While it lives, new findings belong to this launch.
  class During {
   public:
    explicit During(const QueuedLaunch& launch);
    During(const During&) = delete;
    During& operator=(const During&) = delete;
    ~During();
  };

  /// Takes back occurrences, such as failed calls that the program went on to repeat with success.
  void discount(const std::string& key, std::uint64_t occurrences);
  void set_withdrawn(const std::string& key, bool withdrawn);
  /// Makes an error of a finding that was a warning or withdrawn.
  void confirm(const std::string& key);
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
  Finding& add(const std::string& key, Finding finding);

  Observations observations_;
  std::string path_stem_;
  channel::Activity* activity_ = nullptr;
  const QueuedLaunch* launch_ = nullptr;
  unsigned gauges_ = 0;
  std::uint64_t spare_gauge_ = 0;
  bool wants_readbacks_;
  bool unsaved_ = false;
  unsigned saves_ = 0;
  std::chrono::steady_clock::time_point last_save_;
};

Journal& journal();

}  // namespace cltally::check
