// What the fuzz targets share. A broken rule aborts, which libFuzzer takes for a finding.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "io/errors.hpp"
#include "io/host_array.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace cltally::cli {

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken rule: %s\n", rule);
  std::abort();
}

inline void require_printable(std::string_view message) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  require(std::none_of(message.begin(), message.end(), is_control), "a message cannot drive the terminal");
}

inline std::string_view bytes_of(const HostArray& array) {
  return {static_cast<const char*>(array.data), array.size * Type(array.scalar).size()};
}

/// What `read` returns, or nothing if it refuses the input in one of the two proper ways.
template <class Read>
std::optional<HostArray> unless_refused(const Read& read) {
  try {
    return read();
  } catch (const DataError& error) {
    require_printable(error.what());
  } catch (const RunError& error) {
    require_printable(error.what());
  }
  return std::nullopt;
}

}  // namespace cltally::cli
