#include "io/npy_header.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>
#include <set>

#include "io/errors.hpp"
#include "io/scalars.hpp"

namespace cltally::cli {
namespace {

constexpr std::size_t max_dimensions = 64;  // NumPy's own limit.

/// The format allows whatever numpy.dtype takes. "l" and "int" are left alone: their size was the writer's.
std::string usual_spelling(std::string_view descr) {
  if (descr == "bool") return "|b1";
  for (const auto& spelling : scalar_spellings) {
    if (spelling.name == descr) return std::string(spelling.npy_code);
  }
  static const std::map<std::string_view, const char*> letters = {
      {"?", "b1"}, {"b", "i1"}, {"B", "u1"}, {"h", "i2"}, {"H", "u2"}, {"i", "i4"},
      {"I", "u4"}, {"q", "i8"}, {"Q", "u8"}, {"e", "f2"}, {"f", "f4"}, {"d", "f8"}};
  const std::size_t order = descr.find_first_of("<>=|") == 0 ? 1 : 0;
  const auto letter = letters.find(descr.substr(order));
  return letter == letters.end() ? std::string(descr) : std::string(descr.substr(0, order)) + letter->second;
}

/// Reads the Python dictionary that describes the array.
class DictionaryParser {
 public:
  DictionaryParser(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      if (!keys.insert(key).second) fail("it has " + in_quotes(key) + " twice");
      expect(":");
      read_value(key, header);
      if (!accept(",") && !rest_.starts_with('}')) fail_expecting("a comma");
    }
    skip_spaces();
    if (!rest_.empty()) fail_expecting("its end");
    if (keys.size() != 3) fail("it lacks descr, fortran_order or shape");
    return header;
  }

 private:
  void read_value(std::string_view key, NpyHeader& header) {
    if (key == "descr") {
      if (accept("[")) throw DataError(file_ + " holds records; save one of their fields as a plain array");
      header.descr = usual_spelling(string());
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!header.fortran_order) expect("False");
    } else if (key == "shape") {
      header.shape = tuple();
    } else {
      fail("it has the unknown key " + in_quotes(key));
    }
  }

  std::string_view string() {
    accept("u");  // Python 2 marked its Unicode strings.
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_expecting("a string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::vector<std::uint64_t> tuple() {
    std::vector<std::uint64_t> lengths;
    expect("(");
    while (!accept(")")) {
      if (lengths.size() == max_dimensions) fail(fmt::format("it has over {} dimensions", max_dimensions));
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), lengths.emplace_back());
      if (error != std::errc{}) fail_expecting("a length from 0 to 2^64 - 1");
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2 marked its long integers.
      if (!accept(",") && !rest_.starts_with(')')) fail_expecting("a comma");
    }
    return lengths;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(in_quotes(token));
  }

  [[noreturn]] void fail_expecting(const std::string& what) const {
    fail(fmt::format("expected {} at {}", what, in_quotes(rest_.substr(0, 24))));
  }

  [[noreturn]] void fail(const std::string& reason) const {
    throw DataError(fmt::format("{} has a damaged .npy header: {}", file_, reason));
  }

  std::string_view rest_;
  const std::string& file_;
};

}  // namespace

NpyHeader read_npy_header(const FileContent& file) {
  if (!file.bytes.starts_with(npy_magic)) {
    throw DataError(file.name + " is not a .npy file: it does not start as numpy.save starts one");
  }
  std::size_t offset = npy_magic.size();
  const auto take = [&](std::size_t count) {
    if (count > file.bytes.size() - offset) throw DataError(file.name + " ends inside its .npy header");
    offset += count;
    return file.bytes.substr(offset - count, count);
  };
  const auto take_byte = [&] { return std::size_t{static_cast<unsigned char>(take(1).front())}; };

  const std::size_t major = take_byte();
  const std::size_t minor = take_byte();
  if (major < 1 || major > 3 || minor != 0) {
    throw DataError(
        fmt::format("{} has .npy version {}.{}; cltally reads 1.0, 2.0 and 3.0", file.name, major, minor));
  }
  std::size_t length = 0;
  for (int byte = 0; byte < (major == 1 ? 2 : 4); ++byte) length |= take_byte() << (8 * byte);

  NpyHeader header = DictionaryParser(take(length), file.name).parse();
  header.data_offset = offset;
  return header;
}

std::string npy_header_bytes(std::string_view descr, std::string_view shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix_size = npy_magic.size() + 4;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", descr, shape);
  text.append(alignment - 1 - (prefix_size + text.size()) % alignment, ' ');
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xff),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace cltally::cli
