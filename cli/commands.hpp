#pragma once

#include <CLI/CLI.hpp>

#include "request.hpp"

namespace cltally::cli {

/// Adds every command but `check`. Parsing fills `request` and runs the command.
void add_commands(CLI::App& app, Request& request);

}  // namespace cltally::cli
