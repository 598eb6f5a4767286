#pragma once

#include <cstdint>
#include <string_view>

// Which reads and writes suit an image. A sampler is the bits of its CLK_* constants.
namespace cltally::check {

/// 'f', 'i' or 'u': the letter after read_image or write_image that suits a channel type.
char letter_for_channel(std::uint32_t channel_type);

inline char letter_for_function(std::string_view function) {
  return function.ends_with("ui") ? 'u' : function.ends_with('i') ? 'i' : 'f';
}

inline bool sampler_normalises(std::uint64_t sampler) { return (sampler & 0x1) != 0; }
/// True if a coordinate outside the image has a meaning.
inline bool sampler_clamps(std::uint64_t sampler) { return (sampler & 0xE) != 0; }

inline bool sampler_suits(std::uint64_t sampler, std::string_view function, bool has_whole_coordinate) {
  const bool interpolates = (sampler & 0x20) != 0;
  const bool repeats = (sampler & 0xE) >= 0x6;
  if (has_whole_coordinate) return !interpolates && !repeats && !sampler_normalises(sampler);
  return !interpolates || letter_for_function(function) == 'f';
}

}  // namespace cltally::check
