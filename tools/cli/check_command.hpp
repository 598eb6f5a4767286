#pragma once

#include <CLI/CLI.hpp>

namespace cltally::cli {

/// Adds `check` to `app`. When the command has run, `exit_status` holds what the process should return.
void add_check_command(CLI::App& app, int& exit_status);

}  // namespace cltally::cli
