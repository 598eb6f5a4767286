#include "check/driver/sweep.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <set>

namespace cltally::check {
namespace {

constexpr std::array<Device, 3> other_devices = {{
    {.compute_units = 1, .group_limit = 256, .local_kibibytes = 32},
    {.compute_units = 7, .group_limit = 64, .local_kibibytes = 32},
    {.compute_units = 60, .group_limit = 512, .local_kibibytes = 64},
}};

/// Programs may fairly assume work-groups this large, since nearly every GPU has them.
constexpr unsigned common_group_limit = 256;

/// The first float that differs by more than another order of additions would explain.
std::optional<std::size_t> differing_float(const Readback& a, const Readback& b) {
  const double tolerance = a.is_single_precision ? 1e-4 : 1e-11;
  const double exact_limit = a.is_single_precision ? 0x1p24 : 0x1p53;
  const auto is_count = [&](double x) { return x == std::floor(x) && std::abs(x) < exact_limit / 16; };
  double largest = 0;
  for (const double x : a.floats) largest = std::max(largest, std::abs(x));
  for (std::size_t i = 0; i < std::min(a.floats.size(), b.floats.size()); ++i) {
    const double x = a.floats[i];
    const double y = b.floats[i];
    // Small whole numbers add up exactly. A sum that cancels keeps the errors of its larger neighbours.
    const double allowed = is_count(x) && is_count(y) ? 0 : tolerance * std::max(std::abs(x), largest / 16);
    if (std::abs(x - y) > allowed) return i;
  }
  return std::nullopt;
}

bool agree(const Readback& a, const Readback& b) { return a.hash == b.hash && !differing_float(a, b); }

class Sweep {
 public:
  Sweep(const Runner& runner, Run& first) : runner_(runner), first_(first) {}

  void try_device(const Device& device) {
    const Run run = rerun(device);
    first_.launches += run.launches;
    first_.launches_checked += run.launches_checked;
    if (refused(run, device)) {
      if (interrupted_) cannot_check(device, "interrupted");
      return;
    }

    const bool new_faults = adopt_findings(run, device);
    const bool differs = compare_data(run, device);
    const bool failure_explained = (new_faults || differs) && run.ending.how == Ending::How::exited;
    if (!failure_explained) {
      for (const std::string& obstacle : run.obstacles) cannot_check(device, obstacle);
    }
    if (run.launches == 0 && run.obstacles.empty()) cannot_check(device, "the program launched no kernel");
  }

  bool was_interrupted() const { return interrupted_; }

 private:
  Run rerun(const Device& device) {
    Run run = runner_.run(device, Output::hidden);
    interrupted_ = run.ending.how == Ending::How::interrupted;
    return run;
  }

  void cannot_check(const Device& device, const std::string& reason) {
    first_.obstacles.push_back(fmt::format("in the rerun with {}, {}", device.description(), reason));
  }

  bool already_known(const Finding& finding) const {
    return std::any_of(first_.findings.begin(), first_.findings.end(), [&](const Finding& known) {
      return known.kind == finding.kind && known.is_warning == finding.is_warning &&
             known.kernel == finding.kernel && known.variable == finding.variable &&
             known.line() == finding.line();
    });
  }

  /// A launch that is too large for the device says nothing about the rest of that run.
  bool refused(const Run& run, const Device& device) {
    const auto refusal = std::find_if(run.findings.begin(), run.findings.end(),
                                      [](const Finding& finding) { return finding.exceeds_device_limit; });
    if (refusal == run.findings.end()) return false;
    Finding warning = *refusal;
    if (already_known(warning)) return true;
    warning.kind = Kind::device_dependent;
    warning.is_warning = true;
    warning.device = device.description();
    if (device.group_limit < common_group_limit) {
      first_.notes.push_back(
          fmt::format("not compared with {}: kernel {} needs more", device.description(), warning.kernel));
    } else if (!already_known(warning)) {
      first_.findings.push_back(warning);
    }
    return true;
  }

  bool adopt_findings(const Run& run, const Device& device) {
    std::vector<Finding> unknown;
    std::copy_if(run.findings.begin(), run.findings.end(), std::back_inserter(unknown),
                 [&](const Finding& finding) { return !already_known(finding); });
    for (Finding& finding : unknown) {
      finding.device = device.description();
      first_.findings.push_back(finding);
    }
    return !unknown.empty();
  }

  /// A second run on the default device, since random input or timings differ between any two runs.
  const Run& control() {
    if (control_) return *control_;
    control_ = rerun(default_device);
    for (const std::string& obstacle : control_->obstacles) cannot_check(default_device, obstacle);
    return *control_;
  }

  bool repeats(const std::string& key, const Readback& expected) {
    const auto again = control().readbacks.find(key);
    return again != control().readbacks.end() && agree(expected, again->second);
  }

  bool compare_data(const Run& run, const Device& device) {
    bool differs = false;
    for (const auto& [key, expected] : first_.readbacks) {
      const auto other = run.readbacks.find(key);
      // Sizes differ for one partial result per work-group, which the host goes on to combine.
      if (other == run.readbacks.end() || other->second.bytes != expected.bytes) continue;
      if (agree(expected, other->second)) continue;
      differs = true;
      if (interrupted_ || !control().obstacles.empty() || !reported_.insert(key).second) continue;
      if (repeats(key, expected)) {
        first_.findings.push_back(difference(expected, other->second, device));
      } else {
        first_.notes.push_back(fmt::format(
            "{} was not compared between devices: it differs between two runs on one", expected.variable));
      }
    }
    return differs;
  }

  static Finding difference(const Readback& expected, const Readback& other, const Device& device) {
    Finding finding;
    finding.kind = Kind::device_dependent;
    finding.is_warning = true;
    finding.launch = expected.launch;
    finding.kernel = expected.kernel;
    finding.variable = expected.variable;
    finding.count = 1;
    finding.device = device.description();
    finding.summary = fmt::format("the data read back from {} depends on the device", expected.variable);
    const auto& values = expected.first_values;
    const auto [here, there] =
        std::mismatch(values.begin(), values.end(), other.first_values.begin(), other.first_values.end());
    if (here != values.end() && there != other.first_values.end()) {
      finding.summary += fmt::format(": value {} is {} on the default device and {} on another",
                                     here - values.begin(), *here, *there);
    }
    const std::size_t float_size = expected.is_single_precision ? sizeof(float) : sizeof(double);
    if (const auto at = differing_float(expected, other);
        at && expected.bytes / float_size <= Readback::values_kept) {
      finding.summary += fmt::format(": value {} is {:.9g} on the default device and {:.9g} on another", *at,
                                     expected.floats[*at], other.floats[*at]);
    }
    if (expected.writer.line != 0) finding.excerpts = {expected.writer};
    finding.why = fmt::format(
        "The result changes with the number or the size of the work-groups. The default device has {}.",
        default_device.description());
    finding.fix = "Cover every element exactly once for any get_num_groups() and get_local_size().";
    return finding;
  }

  const Runner& runner_;
  Run& first_;
  std::optional<Run> control_;
  std::set<std::string> reported_;
  bool interrupted_ = false;
};

}  // namespace

void sweep(const Runner& runner, Run& first) {
  if (first.launches == 0 || !first.obstacles.empty()) {
    first.notes.emplace_back("the sweep was skipped, because the first run was not complete");
    return;
  }
  Sweep state(runner, first);
  for (const Device& device : other_devices) {
    if (!state.was_interrupted()) state.try_device(device);
  }
}

}  // namespace cltally::check
