#include "io/text_encoding.hpp"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <cstdint>

#include "io/errors.hpp"

namespace cltally::cli {
namespace {

/// ICU counts in 32 bits.
std::int32_t capped(std::size_t bytes) {
  return static_cast<std::int32_t>(std::min<std::size_t>(bytes, INT32_MAX - 1));
}

/// Invalid bytes become a replacement character, which no number holds.
FileContent to_utf8(const FileContent& file, const char* encoding) {
  std::string text(capped(3 * file.bytes.size()), '\0');
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t size = ucnv_convert("UTF-8", encoding, text.data(), capped(text.size()),
                                         file.bytes.data(), capped(file.bytes.size()), &status);
  if (status == U_FILE_ACCESS_ERROR)
    throw RunError(fmt::format("--encoding: {} is not a name such as windows-1252", in_quotes(encoding)));
  if (status > U_ZERO_ERROR || file.bytes.size() >= INT32_MAX)
    throw RunError(fmt::format("{} is too long to decode from {}; save it as UTF-8", file.name, encoding));
  text.resize(size);
  return content_of(file.name, std::move(text));
}

}  // namespace

FileContent as_text(FileContent file, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(file.bytes.data(), capped(file.bytes.size()), &mark, &status);
  const char* name = marked != nullptr ? marked : encoding.c_str();
  file.bytes.remove_prefix(mark);
  if (ucnv_compareNames(name, "UTF-8") != 0) file = to_utf8(file, name);

  if (file.bytes.substr(0, 4096).find('\0') < file.bytes.substr(0, 4096).find_first_of("\r\n")) {
    throw DataError(file.name +
                    " is neither .npy nor text; save a workbook or an archive as CSV, or give --encoding for "
                    "UTF-16 without a byte-order mark");
  }
  return file;
}

std::string composed(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  const icu::Normalizer2* form = icu::Normalizer2::getNFCInstance(status);
  if (form != nullptr) form->normalizeUTF8(0, text, sink, nullptr, status);
  if (status > U_ZERO_ERROR) throw RunError(fmt::format("cannot normalise text: {}", u_errorName(status)));
  return result;
}

}  // namespace cltally::cli
