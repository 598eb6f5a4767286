#include <algorithm>
#include <iostream>
#include <new>
#include <string>
#include <vector>

#include "check_command.hpp"
#include "cltally/error.hpp"
#include "commands.hpp"
#include "io/array_loader.hpp"
#include "io/errors.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

constexpr const char* footer = R"(Examples:
  cltally sum weather.csv:rain
  cltally select weather.csv:rain --where 'x > 30'
  cltally bincount pixels.npy --weights counts.npy -o totals.npy
  cltally histogram weather.csv:rain --bins 20
  seq 10 | cltally scan -

`cltally COMMAND --help` lists a command's options.
Exit status: 0 done, 1 bad data or faults found, 2 wrong usage or unable to run.)";

/// In reverse, as CLI11 wants them.
std::vector<std::string> arguments_to_parse(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  // "-:COLUMN" would be taken for an option. What follows "--" may belong to another program.
  for (std::string& argument : arguments) {
    if (argument == "--") break;
    if (argument.starts_with("-:")) argument.replace(0, 1, standard_input_name);
  }
  std::reverse(arguments.begin(), arguments.end());
  return arguments;
}

int run(int argc, char** argv) {
  CLI::App app(
      "Exact sums, running sums, bin counts, histograms, extremes and selections on any OpenCL device",
      "cltally");
  app.set_version_flag("--version", "cltally " CLTALLY_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);

  Request request;
  int exit_status = 0;
  add_commands(app, request, exit_status);
  add_check_command(app, exit_status);
  app.footer(footer);  // Only now, or the commands would inherit it.

  try {
    app.parse(arguments_to_parse(argc, argv));
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    if (commands.empty() && argc > 1 && argv[1][0] != '-') {
      throw RunError(in_quotes(argv[1]) + " is not a command. See `cltally --help`.");
    }
    const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
    throw RunError(printable(error.what()) + "\nSee `cltally " + command + "--help`.");
  }
  if (!app.get_subcommands().empty()) return exit_status;
  std::cerr << app.help();
  return exit_cannot_run;
}

int report(const char* message, int exit_status) {
  std::cerr << "cltally: " << message << '\n';
  return exit_status;
}

}  // namespace
}  // namespace cltally::cli

int main(int argc, char** argv) {
  namespace cli = cltally::cli;
  cli::system::prepare_standard_streams();
  try {
    return cli::run(argc, argv);
  } catch (const cli::DataError& error) {
    return cli::report(error.what(), cli::exit_bad_data);
  } catch (const cltally::OverflowError& error) {
    return cli::report(error.what(), cli::exit_bad_data);
  } catch (const std::bad_alloc&) {
    return cli::report("out of memory", cli::exit_cannot_run);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::exit_cannot_run);
  }
}
