#include "io/text_encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "io/errors.hpp"

namespace cltally::cli {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  const char* name;
};

// UTF-32 comes first because its little-endian mark starts with that of UTF-16.
constexpr std::array<Signature, 4> wide_encodings{{{"\xff\xfe\0\0"sv, "UTF-32LE"},
                                                   {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                                   {"\xff\xfe"sv, "UTF-16LE"},
                                                   {"\xfe\xff"sv, "UTF-16BE"}}};

constexpr std::array<Signature, 4> other_formats{
    {{"PK\x03\x04"sv, "a zip archive, such as .xlsx or .npz; save the data as CSV or .npy"},
     {"\xd0\xcf\x11\xe0"sv, "an Office document; save the sheet as CSV"},
     {"\x1f\x8b"sv, "compressed; pipe it through zcat"},
     {"PAR1\x15"sv, "a Parquet file; save the data as CSV or .npy"}}};

FileContent to_utf8(const FileContent& file, const Signature& encoding) {
  const std::string_view source = file.bytes.substr(encoding.start.size());
  std::string text(source.size() / 2 * 3, '\0');  // Two bytes become at most three.
  char* in = const_cast<char*>(source.data());
  char* out = text.data();
  std::size_t in_left = source.size();
  std::size_t out_left = text.size();

  iconv_t converter = iconv_open("UTF-8", encoding.name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail_with_errno("decode", file.name);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);

  text.resize(text.size() - out_left);
  if (in_left != 0) {
    const auto line = static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n')) + 1;
    throw DataError(fmt::format("{}: the text is not valid {}", line_place(file.name, line), encoding.name));
  }
  return content_of(file.name, std::move(text));
}

}  // namespace

FileContent as_text(FileContent file) {
  for (const Signature& encoding : wide_encodings) {
    if (file.bytes.starts_with(encoding.start)) return to_utf8(file, encoding);
  }
  for (const Signature& format : other_formats) {
    if (file.bytes.starts_with(format.start)) throw DataError(file.name + " is " + format.name);
  }
  if (file.bytes.starts_with("\xef\xbb\xbf")) file.bytes.remove_prefix(3);

  const std::string_view opening = file.bytes.substr(0, 4096);
  if (opening.find('\0') < opening.find_first_of("\r\n")) {
    throw DataError(file.name + " is neither .npy nor text (UTF-16 needs its byte-order mark)");
  }
  return file;
}

}  // namespace cltally::cli
