// An input is five characters that choose the options, then a text file. "00000" leaves them all unset.
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "fuzzing.hpp"
#include "io/number_format.hpp"
#include "io/text_encoding.hpp"
#include "io/text_reader.hpp"

namespace cltally::cli {
namespace {

constexpr std::size_t option_bytes = 5;

template <class T, std::size_t Count>
std::optional<T> choose(char byte, const std::array<T, Count>& choices) {
  const std::size_t choice = static_cast<unsigned char>(byte - '0') % (Count + 1);
  return choice == 0 ? std::nullopt : std::optional(choices[choice - 1]);
}

bool is_same_number(const HostArray& a, const HostArray& b, std::uint64_t position) {
  const auto number = [position](const HostArray& array) -> long double {
    const std::uint64_t bits = static_cast<const std::uint64_t*>(array.data)[position];
    if (array.scalar == Scalar::f64) return std::bit_cast<double>(bits);
    if (array.scalar == Scalar::i64) return static_cast<long double>(std::bit_cast<std::int64_t>(bits));
    return static_cast<long double>(bits);
  };
  return number(a) == number(b) || (std::isnan(number(a)) && std::isnan(number(b)));
}

void require_round_trip(const HostArray& array) {
  std::string printed;
  append_lines(printed, array.scalar, array.data, array.size);
  std::vector<std::string> notes;
  const auto again =
      unless_refused([&] { return read_text_column(content_of("printed", printed), {}, {}, notes); });
  require(again && again->size == array.size, "what cltally prints, it reads");
  for (std::uint64_t position = 0; position < array.size; ++position) {
    require(is_same_number(array, *again, position), "a printed number reads back");
  }
}

void check(std::string_view choices, const FileContent& file) {
  const ColumnRequest request = {
      .column = choose(choices[0], std::array<std::string, 5>{"1", "2", "3", "a", "b c"}),
      .integers_only = (choices[4] & 1) != 0,
      .blank_rows_are_empty_cells = (choices[4] & 2) != 0};
  const TextOptions options = {
      .separator = choose(choices[1], std::array{',', ';', '\t', '|', ' '}),
      .decimal_mark = choose(choices[2], std::array{'.', ','}),
      .header_line = choose(choices[3], std::array<std::uint64_t, 4>{0, 1, 2, UINT64_MAX}),
      .skip_empty = (choices[4] & 4) != 0};
  std::vector<std::string> notes;
  auto array = unless_refused(
      [&] { return read_text_column(as_text(file, options.encoding), request, options, notes); });
  for (const std::string& note : notes) require_printable(note);
  if (!array) return;

  require(array->size <= file.bytes.size(), "a row takes a byte at least");
  require(!request.integers_only || array->scalar != Scalar::f64, "indices are integers");
  require(options.skip_empty || array->empty_rows.empty(), "no cell is skipped unasked");
  array->remove_rows(std::vector(array->empty_rows));
  if (array->size != 0) require_printable(array->places.describe(array->row_of(array->size - 1)));
  require_round_trip(*array);
}

}  // namespace
}  // namespace cltally::cli

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cltally::cli;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (size >= option_bytes)
    check(bytes.substr(0, option_bytes), {"t.csv", bytes.substr(option_bytes), nullptr});
  return 0;
}
