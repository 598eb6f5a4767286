#include "check_command.hpp"

#ifdef __linux__
#include <memory>
#include <string>
#include <vector>

#include "check/check.hpp"

namespace cltally::cli {
namespace {

constexpr const char* usage = "cltally check [OPTIONS] -- PROGRAM ARGS...";

/// CLI11's own line of usage would lack the "--".
class CheckFormatter : public CLI::Formatter {
 public:
  explicit CheckFormatter(const CLI::FormatterBase& others) { column_width(others.get_column_width()); }

  std::string make_usage(const CLI::App* /*command*/, std::string /*name*/) const override {
    return std::string("Usage: ") + usage + '\n';
  }
};

}  // namespace

void add_check_command(CLI::App& app, int& exit_status) {
  auto options = std::make_shared<check::Options>();
  auto program = std::make_shared<std::string>();

  CLI::App* command = app.add_subcommand("check", "Run an OpenCL program and explain its faults");
  command->add_option("--json", options->json_path, "Also write the findings to FILE")->type_name("FILE");
  command->add_option("--suppress", options->suppressions_path, "Leave out the known findings listed in FILE")
      ->type_name("FILE");
  command->add_flag("--native", options->native, "Check on the program's own device instead of a simulator");
  command->add_flag("--strict", options->strict, "Fail on warnings too");
  command->add_option("--kernel", options->kernels, "Check only kernels that match PATTERN; may be repeated")
      ->type_name("PATTERN")
      ->allow_extra_args(false)
      ->delimiter(',');
  command->add_option("--launch", options->launches, "Check only launch 3, or 3-5, or 3-; may be repeated")
      ->type_name("NUMBERS")
      ->allow_extra_args(false)
      ->delimiter(',');
  command->add_flag("--sweep", options->sweep, "Rerun on other simulated devices and compare the results");
  command->add_option("--timeout", options->timeout_seconds, "Stop a run of the program after SECONDS")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e9).description(""));
  command->add_option("PROGRAM", *program, "After --, the program to run and its arguments")
      ->type_name("")
      ->required();
  command->formatter(std::make_shared<CheckFormatter>(*app.get_formatter()));
  command->footer(
      "Example:\n  cltally check -- python3 my_program.py data.csv\n\n"
      "Exit status: 0 no errors, 1 errors found, 2 could not check.");

  // The program's arguments are collected as leftovers, because a list option would split "[a,b]".
  // For the same reason none of them may be taken for a second subcommand or an option of the parent.
  command->prefix_command()->fallthrough(false);
  app.require_subcommand(app.get_require_subcommand_min(), 1);

  command->callback([command, options, program, &exit_status] {
    options->command = command->remaining();
    if (options->command.empty() || options->command.front() != "--") {
      const bool unknown_option = !options->command.empty() && options->command.front().starts_with('-');
      throw CLI::ValidationError((unknown_option ? "unknown option " + options->command.front() + "; " : "") +
                                 "usage: " + usage);
    }
    options->command.front() = *program;
    exit_status = check::run(*options);
  });
}

}  // namespace cltally::cli
#else
#include "io/errors.hpp"

void cltally::cli::add_check_command(CLI::App& app, int& /*exit_status*/) {
  app.add_subcommand("check", "Run an OpenCL program and explain its faults (Linux only)")
      ->preparse_callback(
          [](std::size_t) { throw RunError("`cltally check` needs Linux; the other commands work here"); });
}
#endif
