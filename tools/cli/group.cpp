// The commands that put values in order: median and group.
#include <fmt/format.h>

#include <array>

#include "cltally/group_by.hpp"
#include "cltally/quantile.hpp"
#include "io/csv_cell.hpp"
#include "io/errors.hpp"
#include "io/number_format.hpp"
#include "operations.hpp"
#include "session.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

std::vector<std::string> as_cells(const AnyArray& array) {
  std::vector<char> bytes(array.size() * array.type().size());
  array.read(bytes.data());
  std::vector<std::string> cells(array.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    append_lines(cells[row], array.type().scalar(), bytes.data() + row * array.type().size(), 1);
    cells[row].pop_back();
  }
  return cells;
}

std::vector<std::string> key_cells(const Session& session, const AnyArray& keys) {
  const auto& names = session.key_names();
  if (!names) return as_cells(keys);
  const bool is_terminal = session.request().output == "-" && system::is_terminal(stdout);
  std::vector<std::string> cells;
  for (const std::uint64_t rank : Array<std::uint64_t>(keys).to_vector()) {
    cells.push_back(csv_cell(is_terminal ? printable((*names)[rank]) : (*names)[rank]));
  }
  return cells;
}

}  // namespace

void run_median(const Request& request) {
  Session session(request, false);
  const AnyInput values = session.values_in_their_rows();
  const HostArray& given = session.positioned();
  if (given.size == given.empty_rows.size())
    throw DataError(fmt::format("{} gives no values, so there is no median", given.places.file()));
  const AnyArray found = median(session.queue(), values);
  std::array<std::byte, sizeof(double)> bytes{};
  found.read(bytes.data());
  session.writer().write_value({found.type(), bytes.data()});
}

void run_group(const Request& request) {
  ResultWriter(request.output).require_text();
  Session session(request, false);
  const AnyArray keys = session.keys();
  const Groups groups = group_by(session.queue(), keys, session.values_in_their_rows(), request.group_ops,
                                 {.ddof = request.ddof.value_or(0)});
  std::vector<std::vector<std::string>> columns = {key_cells(session, groups.keys)};
  for (const AnyArray& result : groups.results) columns.push_back(as_cells(result));
  session.writer().write_table(columns);
}

}  // namespace cltally::cli
