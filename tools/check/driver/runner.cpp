#include "check/driver/runner.hpp"

#include <fmt/format.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <utility>

#include "check/driver/progress.hpp"
#include "check/driver/run_folder.hpp"
#include "check/report/channel.hpp"

namespace cltally::check {
namespace {
namespace fs = std::filesystem;

constexpr const char* how_to_get_simulator =
    "Install Oclgrind 21.10 with its headers and those of LLVM 14 (Debian 12: apt install oclgrind "
    "liboclgrind-dev llvm-14-dev), then build cltally again";
constexpr const char* how_to_get_native =
    "Install the headers of Clang 14 or later (Debian and Ubuntu: apt install libclang-dev libclang-cpp-dev "
    "llvm-dev), then build cltally again";

/// Empty if it was not built.
fs::path find_plugin(const char* name) {
  const fs::path program_folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* relative : {CLTALLY_PLUGINS_INSTALLED, CLTALLY_PLUGINS_BUILT}) {
    if (fs::exists(program_folder / relative / name)) return fs::canonical(program_folder / relative / name);
  }
  return {};
}

std::string place_of(const ProcessState& process) {
  return process.kernel.empty() ? process.call : "kernel " + process.kernel;
}

/// Why the run may not have covered the whole program; empty if it did.
std::string early_ending(const Ending& ending, const std::vector<ProcessState>& processes, double timeout,
                         bool is_native) {
  const auto busy = std::find_if(processes.begin(), processes.end(), [](auto& p) { return !p.call.empty(); });
  const std::string where = busy == processes.end() ? "" : " in " + place_of(*busy);
  if (ending.how == Ending::How::timed_out) return fmt::format("timed out after {} s{}", timeout, where);
  if (ending.how == Ending::How::interrupted) return "interrupted" + where;
  if (ending.how == Ending::How::signalled) {
    const bool simulator_crashed =
        !is_native && !where.empty() && ending.code != SIGKILL && ending.code != SIGTERM;
    return fmt::format("the {} crashed{} ({})", simulator_crashed ? "simulator" : "program", where,
                       strsignal(ending.code));
  }
  if (ending.code != 0) return fmt::format("the program failed{} with exit status {}", where, ending.code);
  if (!where.empty()) return "one of the program's processes crashed or was left running" + where;
  for (const ProcessState& process : processes) {
    if (process.launches_begun < process.launches_queued) {
      return "the program ended before a kernel that waits for a user event could run";
    }
  }
  return "";
}

/// As the plug-in reads them: "3-5" becomes "3 5".
std::string ranges_of(const std::vector<std::string>& launches) {
  std::string ranges;
  for (const std::string& text : launches) {
    const char* end = text.data() + text.size();
    std::uint64_t first = 0;
    const char* rest = std::from_chars(text.data(), end, first).ptr;
    std::uint64_t last = rest == end ? first : std::numeric_limits<std::uint64_t>::max();
    if (rest != end && *rest == '-') rest = std::from_chars(rest + 1, end, last).ptr;
    if (rest != end || first == 0 || last < first) {
      throw std::runtime_error(
          fmt::format("--launch takes a number from 1, or a range such as 3-5 or 3-, not '{}'", text));
    }
    ranges += fmt::format("{} {} ", first, last);
  }
  return ranges;
}

void add(Run& run, Observations&& observations) {
  for (auto& [key, finding] : observations.findings) {
    // A program that was cut short had no chance to release or to wait.
    if (finding.gauge != 0 && run.ending.was_stopped()) continue;
    if (finding.kind == Kind::leak && !run.ending.succeeded()) continue;
    if (!finding.withdrawn && finding.count > 0) run.findings.push_back(std::move(finding));
  }
  for (auto& [key, readback] : observations.readbacks) {
    const auto [entry, is_new] = run.readbacks.try_emplace(key, readback);
    if (is_new) continue;
    entry->second.bytes += readback.bytes;
    entry->second.hash += readback.hash;
    for (std::size_t i = 0; i < readback.floats.size(); ++i) entry->second.add_float(i, readback.floats[i]);
  }
  for (auto& [key, obstacle] : observations.obstacles) {
    if (std::count(run.obstacles.begin(), run.obstacles.end(), obstacle) == 0) {
      run.obstacles.push_back(std::move(obstacle));
    }
  }
}

}  // namespace

std::string Device::description() const {
  return fmt::format("{}, work-groups of up to {} and {} KiB of local memory",
                     counted(compute_units, "compute unit"), group_limit, local_kibibytes);
}

Runner::Runner(Options options)
    : options_(std::move(options)),
      launch_ranges_(ranges_of(options_.launches)),
      simulator_plugin_(fs::exists(CLTALLY_OCLGRIND_ICD) ? find_plugin("cltally-check.so") : ""),
      native_plugin_(find_plugin("cltally-check-native.so")),
      is_native_(options_.native || simulator_plugin_.empty()) {
  if (options_.sweep && options_.native)
    throw std::runtime_error("--sweep reruns on simulated devices, so it cannot go with --native");
  if (options_.sweep && is_native_)
    throw std::runtime_error(fmt::format("--sweep needs the simulator. {}", how_to_get_simulator));
  if (is_native_ && native_plugin_.empty()) {
    throw std::runtime_error(
        options_.native
            ? fmt::format("the engine for --native is missing. {}", how_to_get_native)
            : fmt::format("both engines are missing. {}. Or: {}", how_to_get_simulator, how_to_get_native));
  }
}

/// The plug-in is loaded three ways: as the only OpenCL driver, as an Oclgrind plug-in and as a compiler
/// pass.
void Runner::add_simulator(Environment& environment, const Device& device, const fs::path& folder) const {
  const std::string plugin = folder / "plugin.so";
  std::ofstream(folder / "cltally.icd") << plugin << '\n';
  std::erase_if(environment, [](const auto& setting) {
    return setting.first.starts_with("OCLGRIND_") || setting.first.starts_with("OCL_ICD_");
  });
  environment["OCL_ICD_VENDORS"] = folder.string() + "/";
  environment["OCLGRIND_PLUGINS"] = plugin;
  environment["OCLGRIND_BUILD_OPTIONS"] = fmt::format(
      "-cl-opt-disable -O0 -fno-caret-diagnostics -dwarf-version=5 -gembed-source \"-fpass-plugin={}\"",
      plugin);

  environment["OCLGRIND_COMPUTE_UNITS"] = std::to_string(device.compute_units);
  environment["OCLGRIND_MAX_WGSIZE"] = std::to_string(device.group_limit);
  environment["OCLGRIND_GLOBAL_MEM_SIZE"] = std::to_string(1U << 30);
  // Oclgrind overcounts a kernel's local memory, so the plug-in enforces that limit instead.
  environment["OCLGRIND_LOCAL_MEM_SIZE"] = std::to_string(1U << 30);
  environment[channel::local_memory_variable] = std::to_string(device.local_kibibytes * 1024);
  environment[channel::simulator_variable] = CLTALLY_OCLGRIND_ICD;
  environment["PYOPENCL_CTX"] = "0";
}

Environment Runner::environment_for(const Device& device, const fs::path& folder) const {
  const std::string plugin = folder / "plugin.so";
  fs::create_symlink(is_native_ ? native_plugin_ : simulator_plugin_, plugin);
  Environment environment = current_environment();
  for (const char* own : {channel::readbacks_variable, channel::kernels_variable, channel::launches_variable})
    environment.erase(own);
  if (is_native_) {
    std::string& layers = environment["OPENCL_LAYERS"];
    layers = layers.empty() ? plugin : plugin + ":" + layers;
    // A kernel that comes out of a cache has no source to put checks into.
    environment["CLTALLY_CACHE_DIR"] = "";
    environment["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  } else {
    add_simulator(environment, device, folder);
  }
  environment[channel::folder_variable] = folder;
  if (options_.sweep) environment[channel::readbacks_variable] = "1";
  if (!options_.kernels.empty())
    environment[channel::kernels_variable] = fmt::format("{}", fmt::join(options_.kernels, " "));
  if (!launch_ranges_.empty()) environment[channel::launches_variable] = launch_ranges_;
  environment["PYOPENCL_NO_CACHE"] = "1";
  return environment;
}

Run Runner::run(const Device& device, Output output) const {
  const RunFolder folder;
  Run run;
  {
    Progress progress(folder, output == Output::shown ? "cltally check" : "cltally check, sweep");
    run.ending = run_process(options_.command, environment_for(device, folder.path()), output,
                             options_.timeout_seconds, [&](double elapsed) { progress.update(elapsed); });
    if (!is_native_ && !native_plugin_.empty() && output == Output::shown &&
        !progress.slow_kernel().empty()) {
      run.notes.push_back(
          fmt::format("kernel {} is slow to simulate. Try --native, which checks it on your own device",
                      progress.slow_kernel()));
    }
  }

  const std::vector<ProcessState> processes = folder.processes();
  for (const ProcessState& process : processes) {
    // A wrapper script's children would otherwise go on simulating.
    if (run.ending.was_stopped() && process.living_pid > 0) kill(process.living_pid, SIGKILL);
    run.launches += process.launches_begun;
    run.launches_checked += process.launches_checked;
  }
  run.used_opencl = !processes.empty();
  for (Observations& observations : folder.observations()) add(run, std::move(observations));
  if (run.obstacles.empty() || run.ending.was_stopped()) {
    std::string reason = early_ending(run.ending, processes, options_.timeout_seconds, is_native_);
    if (!reason.empty()) run.obstacles.push_back(std::move(reason));
  }
  return run;
}

}  // namespace cltally::check
