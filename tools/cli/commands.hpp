#pragma once

#include <CLI/CLI.hpp>

#include "request.hpp"

namespace cltally::cli {

/// Adds every command but `check`. Parsing fills `request` and runs the command, which may set `exit_status`.
void add_commands(CLI::App& app, Request& request, int& exit_status);

}  // namespace cltally::cli
