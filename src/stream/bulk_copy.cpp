#include "stream/bulk_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace cltally::detail {

void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  constexpr std::size_t page = 4096;
  // A core prefetches within pages, so working on several at once keeps more loads in flight.
  constexpr std::size_t block = 4 * page;
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  for (; bytes - done >= block; done += block) {
    for (std::size_t offset = 0; offset < page; offset += line) {
      for (std::size_t at = done + offset; at < done + block; at += page) {
        const auto* source = reinterpret_cast<const __m128i*>(from + at);
        auto* target = reinterpret_cast<__m128i*>(to + at);
        for (std::size_t k = 0; k < line / sizeof(__m128i); ++k)
          _mm_stream_si128(target + k, _mm_loadu_si128(source + k));
      }
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace cltally::detail
