// The words for faulty uses of images.
#include <fmt/format.h>

#include <array>

#include "check/report/faults.hpp"
#include "check/report/image_rules.hpp"

namespace cltally::check {
namespace {

constexpr std::uint32_t first_channel_type = 0x10D0;
constexpr std::array<std::string_view, 17> channel_types = {
    "SNORM_INT8",       "SNORM_INT16", "UNORM_INT8",   "UNORM_INT16",  "UNORM_SHORT_565",   "UNORM_SHORT_555",
    "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",     "UNSIGNED_INT16",
    "UNSIGNED_INT32",   "HALF_FLOAT",  "FLOAT",        "UNORM_INT24",  "UNORM_INT_101010_2"};

std::string_view channel_name(std::uint32_t channel_type) {
  const std::uint32_t index = channel_type - first_channel_type;
  return index < channel_types.size() ? channel_types[index] : "another type";
}

}  // namespace

char letter_for_channel(std::uint32_t channel_type) {
  const std::string_view name = channel_name(channel_type);
  if (name.starts_with("SIGNED")) return 'i';
  return name.starts_with("UNSIGNED") ? 'u' : 'f';
}

Finding describe(const ImageOverrun& fault) {
  Finding finding;
  finding.kind = Kind::out_of_bounds;
  finding.variable = fault.image;
  finding.cause = "outside the image";
  const std::string deed = fmt::format("{} {} {} at ({:g})", fault.deed.who, verb_for(fault.deed.mode),
                                       fault.image, fmt::join(fault.coordinate, ", "));
  finding.summary = fmt::format("{}, outside its {} pixels", deed, fmt::join(fault.extent, " x "));
  finding.excerpts = fault.deed.quoted(deed);
  finding.fix = "Test each coordinate against 0 and against get_image_width, get_image_height and so on.";
  if (fault.deed.mode == Mode::read) {
    finding.why = "Without a sampler, or with CLK_ADDRESS_NONE, such a read gives any value.";
    finding.fix += " Or use a sampler with CLK_ADDRESS_CLAMP_TO_EDGE.";
  } else {
    finding.why = "A device may drop such a write, or put it in another row or other memory.";
  }
  return finding;
}

Finding describe(const ImageMismatch& fault) {
  Finding finding;
  finding.kind = Kind::image;
  finding.variable = fault.image;
  finding.cause = fault.function;
  finding.summary =
      fmt::format("{} {} {} with {}, but its channels are CL_{}", fault.deed.who, verb_for(fault.deed.mode),
                  fault.image, fault.function, channel_name(fault.channel_type));
  finding.excerpts = fault.deed.quoted("this function does not suit the image");
  finding.why =
      "Pixels are not converted between integers and floats, or signed and unsigned: they are undefined.";
  const char letter = letter_for_channel(fault.channel_type);
  finding.fix =
      fmt::format("Use {}_image{}{}, or create the image with another channel type.",
                  fault.deed.mode == Mode::read ? "read" : "write", letter, letter == 'u' ? "i" : "");
  return finding;
}

Finding describe(const SamplerMismatch& fault) {
  Finding finding;
  finding.kind = Kind::image;
  finding.variable = fault.image;
  finding.cause = "sampler";
  finding.summary = fmt::format("{} reads {} with {} and a sampler that does not suit it", fault.deed.who,
                                fault.image, fault.function);
  finding.excerpts = fault.deed.quoted("the value is undefined");
  finding.why =
      "Integer pixels cannot be interpolated. Integer coordinates cannot be interpolated, normalised or "
      "repeated.";
  finding.fix = "Use CLK_FILTER_NEAREST and CLK_NORMALIZED_COORDS_FALSE, or floats for both.";
  return finding;
}

}  // namespace cltally::check
