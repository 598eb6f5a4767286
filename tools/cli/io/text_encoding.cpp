// ICU's C++ interface would be shorter, but on Windows it suits only the compiler that built ICU.
#include "io/text_encoding.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "io/ascii.hpp"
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

/// Nothing unless it is valid UTF-8.
std::optional<std::u16string> to_utf16(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t size = 0;
  std::u16string wide(text.size(), u'\0');
  u_strFromUTF8(wide.data(), capped(wide.size()), &size, text.data(), capped(text.size()), &status);
  if (status > U_ZERO_ERROR) return std::nullopt;
  wide.resize(size);
  return wide;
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
  constexpr std::size_t most_growth = 3;
  const std::optional<std::u16string> given = to_utf16(text);
  if (!given) return text;
  UErrorCode status = U_ZERO_ERROR;
  std::u16string normal(most_growth * given->size(), u'\0');
  const UNormalizer2* form = unorm2_getNFCInstance(&status);
  std::int32_t size = unorm2_normalize(form, given->data(), capped(given->size()), normal.data(),
                                       capped(normal.size()), &status);
  std::string result(most_growth * normal.size(), '\0');
  u_strToUTF8(result.data(), capped(result.size()), &size, normal.data(), size, &status);
  if (status > U_ZERO_ERROR) throw RunError(fmt::format("cannot normalise text: {}", u_errorName(status)));
  return result.substr(0, size);
}

bool same_but_for_case(std::string_view a, std::string_view b) {
  const std::optional<std::u16string> first = to_utf16(a);
  const std::optional<std::u16string> second = to_utf16(b);
  if (!first || !second) return equal_ignoring_case(a, b);
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t order = unorm_compare(first->data(), capped(first->size()), second->data(),
                                           capped(second->size()), U_COMPARE_IGNORE_CASE, &status);
  return order == 0 && status <= U_ZERO_ERROR;
}

}  // namespace cltally::cli
