#pragma once

namespace cltally::check {

/// Replaces the built-in functions that Oclgrind computes wrongly. Call it once, before any kernel is built.
void correct_builtins();

}  // namespace cltally::check
