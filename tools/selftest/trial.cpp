#include "trial.hpp"

#include <fmt/format.h>

#include <cstring>

namespace cltally::cli::selftest {
namespace {

std::uint64_t bits_at(const void* elements, std::size_t size, std::size_t position) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const std::byte*>(elements) + position * size, size);
  return bits;
}

}  // namespace

void Digest::add(const void* bytes, std::size_t size) {
  for (std::size_t k = 0; k < size; ++k) {
    hash_ = (hash_ ^ static_cast<const unsigned char*>(bytes)[k]) * 0x100000001b3;
  }
}

void Trial::compare(std::string_view what, const AnyArray& found, Type type, const void* right,
                    std::size_t count) {
  if (found.type() != type || found.size() != count) {
    throw std::runtime_error(fmt::format("{}: got {} of {}, but expected {} of {}", what, found.size(),
                                         found.type().name(), count, type.name()));
  }
  std::vector<std::byte> bytes(count * type.size());
  found.read(bytes.data());
  compare(what, bytes.data(), right, type.size(), count);
}

void Trial::compare(std::string_view what, const void* found, const void* right, std::size_t size,
                    std::size_t count) {
  digest_.add(found, size * count);
  if (count == 0 || std::memcmp(found, right, size * count) == 0) return;
  std::size_t first = 0;
  std::size_t wrong = 0;
  for (std::size_t k = 0; k < count; ++k) {
    if (bits_at(found, size, k) != bits_at(right, size, k) && wrong++ == 0) first = k;
  }
  throw std::runtime_error(
      fmt::format("{}: {} of {} are wrong; number {} has the bits {:#x} instead of {:#x}", what, wrong, count,
                  first, bits_at(found, size, first), bits_at(right, size, first)));
}

}  // namespace cltally::cli::selftest
