#include "selftest.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <iostream>

#include "cltally/dot.hpp"
#include "cltally/error.hpp"
#include "cltally/sum.hpp"
#include "cltally/tune.hpp"
#include "io/errors.hpp"
#include "trial.hpp"

namespace cltally::cli::selftest {
namespace {

/// Short enough for a simulator.
constexpr std::size_t short_lengths[] = {0, 1, 401};
/// The last is long enough for a bincount to partition its input.
constexpr std::size_t long_lengths[] = {2503, 70'001, 1'100'009};

/// One code path.
struct Column {
  Queue queue;
  Digest of_short{};
  Digest of_long{};
};

/// At once, so that a crash or a hang shows where it happened.
void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) fail_with_errno("write", "standard output");
}

void print_heading(std::string_view text) { print(fmt::format("{:<32}", text)); }
void print_cell(std::string_view text, bool is_last) {
  print(is_last ? fmt::format("{}\n", text) : fmt::format("{:<18}", text));
}

std::vector<Check> chosen_checks(const std::string& part) {
  std::vector<Check> checks;
  for (const auto& family : {total_checks(), bin_checks(), selection_checks(), segment_checks(),
                             order_checks(), accumulator_checks(), own_kernel_checks()}) {
    for (const Check& check : family) {
      if (check.name.find(part) != std::string_view::npos) checks.push_back(check);
    }
  }
  if (checks.empty()) throw RunError("--only: no check's name contains " + in_quotes(part));
  return checks;
}

std::vector<Column> open_paths(const QueueOptions& options) {
  const Queue first(options);
  const char* variable = std::getenv("CLTALLY_PATH");
  if (options.path != Path::automatic || (variable != nullptr && *variable != '\0')) return {{first}};
  std::vector<Column> columns;
  for (const Path path : first.device().paths) {
    // Nobody would use that one there, and it would add half again to the time.
    if (path == Path::cpu && first.device().kind == DeviceKind::gpu) continue;
    columns.push_back({Queue(QueueOptions{.device = options.device, .path = path})});
  }
  return columns;
}

void print_setting(const std::vector<Column>& columns) {
  const Device& device = columns.front().queue.device();
  print(fmt::format("cltally {}\nDevice: {}, by {}\nPlatform: {}, driver {}\n{} compute units, {} MiB\n",
                    CLTALLY_VERSION, printable(device.name), printable(device.vendor),
                    printable(device.platform), printable(device.driver), device.compute_units,
                    device.memory_bytes >> 20U));
  for (const char* name : {"CLTALLY_MASK", "CLTALLY_TUNING"}) {
    if (const char* value = std::getenv(name)) print(fmt::format("{}={}\n", name, printable(value)));
  }
  for (const Column& column : columns) {
    const std::string stored = stored_tuning(column.queue);
    if (!stored.empty())
      print(fmt::format("Tuning of the {} path: {}\n", name_of(column.queue.path()), stored));
  }
  print("\n");
}

bool has_doubles(const Queue& queue) {
  try {
    dot(queue, Array<float>(queue, 0), Array<float>(queue, 0));
  } catch (const DeviceError& error) {
    return std::string_view(error.what()).find("needs doubles") == std::string_view::npos;
  }
  return true;
}

/// Returns the table's entry, and describes a failure in `failures`.
std::string_view run_check(const Check& check, Column& column, const std::vector<Samples>& inputs,
                           std::string& failures) {
  if (check.needs_doubles && !has_doubles(column.queue)) return "no doubles";
  if (check.needs_opencl && column.queue.context() == nullptr) return "OpenCL only";
  for (const Samples& samples : inputs) {
    Digest unused;
    Digest& digest = samples.size < long_lengths[0] ? column.of_short : column.of_long;
    try {
      Trial trial(column.queue, samples, check.needs_doubles || check.needs_opencl ? unused : digest);
      check.run(trial);
    } catch (const std::runtime_error& error) {
      failures += fmt::format("\n{}, {} path, {} elements:\n  {}\n", check.name, name_of(column.queue.path()),
                              samples.size, error.what());
      return "FAILED";
    }
  }
  return "ok";
}

}  // namespace

bool run(const Options& options) {
  const std::vector<Check> checks = chosen_checks(options.only);
  std::vector<Column> columns = open_paths(options.queue);
  print_setting(columns);
  // A device that the library refuses outright should say so once, not for every check.
  sum(columns.front().queue, Array<std::int32_t>(columns.front().queue, 0)).wait();

  std::vector<Samples> inputs(std::begin(short_lengths), std::end(short_lengths));
  if (!options.quick) {
    for (const std::size_t length : long_lengths) inputs.emplace_back(length);
  }
  const auto print_row = [&](std::string_view heading, const auto& cell) {
    print_heading(heading);
    for (Column& column : columns) print_cell(cell(column), &column == &columns.back());
  };
  const auto print_digests = [&](std::string_view heading, Digest Column::*digest) {
    print_row(heading, [&](Column& column) { return fmt::format("{:016x}", (column.*digest).value()); });
  };

  std::string failures;
  print_row("Code path", [](Column& column) { return name_of(column.queue.path()); });
  for (const Check& check : checks) {
    print_row(check.name, [&](Column& column) { return run_check(check, column, inputs, failures); });
  }
  print_digests("Digest, short inputs", &Column::of_short);
  if (!options.quick) print_digests("Digest, long inputs", &Column::of_long);
  print(failures + (failures.empty()
                        ? "\nEvery result is right.\n"
                        : "\nSome checks FAILED. Please put this whole output in a bug report.\n"));
  return failures.empty();
}

}  // namespace cltally::cli::selftest
