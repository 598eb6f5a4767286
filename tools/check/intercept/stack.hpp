#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "check/report/finding.hpp"

namespace cltally::check {

/// Where a thread is in the program. It is cheap to take, and valid until that thread's OpenCL call returns.
struct Caller {
  void* python_thread = nullptr;
  std::array<void*, 16> addresses{};

  static Caller current();
  /// Innermost first: Python's calls where there are any, else the machine's, which the driver turns into
  /// lines.
  std::vector<Frame> stack() const;
  std::size_t hash() const;
};

/// True if a library with this in its name made the current call.
bool is_called_by(std::string_view library);

/// Where this thread's OpenCL call will return to.
void*& entry_address();

}  // namespace cltally::check
