#include "check/driver/symbols.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "check/driver/process.hpp"

namespace cltally::check {

void look_up(std::vector<Frame>& stack) {
  for (Frame& frame : stack) {
    if (frame.module.empty()) continue;
    std::istringstream answer(
        output_of({"addr2line", "-fC", "-e", frame.module, fmt::format("{:#x}", frame.offset)}));
    std::string function;
    std::string place;
    if (!std::getline(answer, function) || !std::getline(answer, place)) continue;
    const std::size_t colon = place.rfind(':');
    frame.file = place.substr(0, colon);
    frame.line = std::strtoul(place.c_str() + colon + 1, nullptr, 10);
    // In a stripped library, addr2line names the nearest function that is exported, which may be another.
    const bool is_stripped_library =
        frame.line == 0 && frame.function.empty() && frame.module.find(".so") != std::string::npos;
    if (function != "??" && !is_stripped_library) frame.function = function.substr(0, function.find('(', 1));
  }
}

}  // namespace cltally::check
