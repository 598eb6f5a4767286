// The histogram command: where its edges come from, and whether it draws a chart.
#include <fmt/format.h>

#include <cstddef>
#include <vector>

#include "cltally/error.hpp"
#include "cltally/from_host.hpp"
#include "io/bar_chart.hpp"
#include "io/errors.hpp"
#include "io/output_file.hpp"
#include "operations.hpp"
#include "session.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

constexpr std::uint64_t default_bins = 10;
constexpr std::uint64_t most_bars = 1000;

Value element_at(Type type, const void* elements, std::uint64_t position) {
  return {type, static_cast<const std::byte*>(elements) + position * type.size()};
}

Edges given_edges(const HostArray& array) {
  try {
    return Edges::of(array.scalar, array.data, array.size);
  } catch (const UsageError& error) {
    throw DataError(fmt::format("{}: {}", array.places.file(), error.what()));
  }
}

SampleRange range_of_values(Session& session) {
  try {
    return sample_range(session.queue(), session.values());
  } catch (const UsageError& error) {
    if (!std::string_view(error.what()).starts_with("values:")) throw;
    throw DataError(
        fmt::format("{} holds a NaN or an infinity, so it has no finite range; give --range or --edges",
                    session.positioned().places.file()));
  }
}

Edges choose_edges(Session& session) {
  const Request& request = session.request();
  if (request.edges) return given_edges(session.edges());
  require_room_for_histogram(session.queue(), request.bins.value_or(default_bins));
  return Edges::for_samples(session.values().type(), request.bins.value_or(default_bins),
                            request.range ? *request.range : range_of_values(session));
}

void draw(const Edges& edges, const AnyArray& result) {
  std::vector<std::byte> bytes(result.size() * result.type().size());
  result.read(bytes.data());
  std::vector<Value> totals;
  totals.reserve(result.size());
  for (std::uint64_t bin = 0; bin < result.size(); ++bin)
    totals.push_back(element_at(result.type(), bytes.data(), bin));
  OutputFile output("-");
  output.write(bar_chart(edges, totals, Terminal::current()));
  output.commit();
}

}  // namespace

void run_histogram(const Request& request) {
  Session session(request, false);
  const Edges edges = choose_edges(session);
  HostHistogramOptions options{.type = request.type};
  if (request.weights) options.weights = session.weights();
  const AnyArray result = histogram(session.queue(), {session.values()}, {edges}, options);
  if (request.output == "-" && system::is_terminal(stdout) && edges.bins() <= most_bars) {
    draw(edges, result);
  } else {
    session.write(result);
  }
}

}  // namespace cltally::cli
