#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

namespace bench {

/// How many threads are worth starting for `size` elements. Even small inputs get split, so that a quick
/// run exercises the code that joins the parts.
inline std::uint64_t parts_for(std::uint64_t size) {
  const std::uint64_t cores = std::max(std::thread::hardware_concurrency(), 2U);
  return std::clamp<std::uint64_t>(size / 1024, 1, cores);
}

/// Runs `work(part, first, last)` on even shares of [0, size), a thread each, and rethrows what they throw.
template <class Work>
void in_parts(std::uint64_t size, std::uint64_t parts, Work work) {
  std::vector<std::future<void>> running;
  running.reserve(parts);
  for (std::uint64_t part = 0; part < parts; ++part) {
    running.push_back(
        std::async(std::launch::async, work, part, size * part / parts, size * (part + 1) / parts));
  }
  for (auto& part : running) part.get();
}

template <class Work>
void for_each_position(std::uint64_t size, Work work) {
  in_parts(size, parts_for(size), [&](std::uint64_t /*part*/, std::uint64_t first, std::uint64_t last) {
    for (std::uint64_t i = first; i < last; ++i) work(i);
  });
}

}  // namespace bench
