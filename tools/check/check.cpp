#include "check/check.hpp"

#include <cerrno>
#include <cstring>
#include <exception>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "check/driver/runner.hpp"
#include "check/driver/sweep.hpp"
#include "check/driver/symbols.hpp"
#include "check/report/causes.hpp"
#include "check/report/report.hpp"
#include "check/report/suppressions.hpp"

namespace cltally::check {
namespace {

Report examine(const Options& options) {
  const Suppressions suppressions(options.suppressions_path);
  const Runner runner(options);
  Run run = runner.run(default_device, Output::shown);
  if (options.sweep) sweep(runner, run);

  Report report;
  report.launches = run.launches;
  report.launches_checked = run.launches_checked;
  report.obstacles = run.obstacles;
  report.notes = run.notes;
  report.findings = one_per_cause(run.findings);
  report.suppressed = std::erase_if(report.findings, [&](const Finding& f) { return suppressions.match(f); });
  for (Finding& finding : report.findings) look_up(finding.stack);
  // A build error or a refused launch already explains why nothing ran, unless it was suppressed.
  if (run.launches == 0 && report.errors() == 0 && report.obstacles.empty()) {
    const std::string loader = runner.is_native() ? "an ICD loader that supports layers, such as ocl-icd 2.3"
                                                  : "the system's ICD loader";
    report.obstacles.push_back("the program launched no kernel" +
                               (run.used_opencl ? "" : ": it made no OpenCL call through " + loader));
  }
  if (run.launches > 0 && run.launches_checked == 0 && report.obstacles.empty()) {
    report.obstacles.push_back("--kernel and --launch choose none of the program's " +
                               counted(run.launches, "launch"));
  }
  return report;
}

}  // namespace

int run(const Options& options) {
  Report report;
  std::ofstream json;
  try {
    // Opened first, so that a bad path is known before a long run and no stale report outlives this one.
    if (!options.json_path.empty()) {
      json.open(options.json_path);
      if (!json) throw std::runtime_error("cannot write " + options.json_path + ": " + std::strerror(errno));
    }
    report = examine(options);
  } catch (const std::exception& error) {
    report.obstacles.emplace_back(error.what());
  }

  std::cerr << as_text(report, stderr_has_colour());
  json.seekp(0, std::ios::end);  // The program may have written there too, if it is /dev/stdout.
  json.clear();
  if (json.is_open() && !(json << as_json(report)).flush()) {
    std::cerr << "cltally check: cannot write " << options.json_path << '\n';
    return 2;
  }
  if (report.errors() > 0 || (options.strict && !report.findings.empty())) return 1;
  return report.obstacles.empty() ? 0 : 2;
}

}  // namespace cltally::check
