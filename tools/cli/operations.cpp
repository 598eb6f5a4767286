#include "operations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cltally/cltally.hpp"
#include "io/errors.hpp"
#include "io/output_file.hpp"
#include "session.hpp"

namespace cltally::cli {
namespace {

/// Runs `work`, and traces a bad index back to its place in the user's file.
template <class Work>
void in_session(const Request& request, bool array_is_index, const Work& work) {
  Session session(request, array_is_index);
  try {
    work(session);
  } catch (const IndexError& error) {
    const HostArray& indices = session.positioned();
    throw DataError(fmt::format("{}: {}; --drop-out-of-range leaves such entries out",
                                indices.places.describe(indices.row_of(error.position())), error.what()));
  }
}

template <class Work>
void on_values(const Request& request, const Work& work) {
  in_session(request, false, work);
}

/// The result of `operation(queue, values)`. Ids need all the values on the device; otherwise they can
/// stream.
template <class Operation>
auto reduced(Session& session, const Operation& operation) {
  return session.request().through ? operation(session.queue(), session.gathered_values()).get()
                                   : operation(session.queue(), session.values());
}

template <class T>
T required(const std::optional<T>& extreme, const Session& session, std::string_view what) {
  if (extreme) return *extreme;
  throw DataError(
      fmt::format("{} gives no values, so there is no {}", session.positioned().places.file(), what));
}

void write_extremum(const Session& session, const Extremum<Value>& found) {
  std::vector<Field> fields{{"position", session.positioned().row_of(found.position)},
                            {"value", found.value}};
  if (found.id) fields.push_back({"id", *found.id});
  session.writer().write_fields(fields);
}

/// `operation` takes what reduced() gives it, and the options.
template <class Operation>
void write_moment(const Request& request, std::string_view what, const Operation& operation) {
  on_values(request, [&](Session& session) {
    const MomentOptions options{.ddof = request.ddof.value_or(0), .type = request.type};
    const std::uint64_t size = request.through ? session.index().size() : session.values().size();
    if (size <= options.ddof) {
      throw DataError(fmt::format("{} gives {} values, so there is no {}", session.positioned().places.file(),
                                  size == 0 ? "no" : "too few", what));
    }
    session.writer().write_value(
        reduced(session, [&](const auto&... given) { return operation(given..., options); }));
  });
}

std::string_view name_of_kind(DeviceKind kind) {
  return kind == DeviceKind::gpu ? "gpu" : kind == DeviceKind::cpu ? "cpu" : "other";
}

}  // namespace

void run_sum(const Request& request) {
  on_values(request, [&](Session& session) {
    const SumOptions options{.type = request.type, .precision = request.precision};
    session.writer().write_value(
        reduced(session, [&](const auto&... given) { return sum(given..., options); }));
  });
}

void run_mean(const Request& request) {
  write_moment(request, "mean", [](const auto&... given) { return mean(given...); });
}

void run_var(const Request& request) {
  write_moment(request, "variance", [](const auto&... given) { return variance(given...); });
}

void run_std(const Request& request) {
  write_moment(request, "standard deviation", [](const auto&... given) { return deviation(given...); });
}

void run_scan(const Request& request) {
  on_values(request, [&](Session& session) {
    const ScanOptions options{.exclusive = request.exclusive,
                              .initial = request.initial,
                              .type = request.type,
                              .precision = request.precision};
    const HostInput values = session.values();
    const Type type = request.type.value_or(total_type(values.type()));
    session.writer().write_stream(type.scalar(), values.size(), [&](const HostOutput::Writer& write) {
      scan_into(session.queue(), values, {type, write, values.size()}, options);
    });
  });
}

void run_bincount(const Request& request) {
  in_session(request, true, [&](Session& session) {
    const BincountOptions options{.bins = request.bins,
                                  .base = request.base,
                                  .out_of_range = request.out_of_range,
                                  .type = request.type};
    session.write(request.weights ? bincount(session.queue(), session.index(), session.weights(), options)
                                  : bincount(session.queue(), session.index(), options));
  });
}

void run_min(const Request& request) {
  on_values(request, [](Session& session) {
    const auto found = reduced(session, [](const auto&... given) { return min(given...); });
    session.writer().write_value(required(found, session, "minimum"));
  });
}

void run_max(const Request& request) {
  on_values(request, [](Session& session) {
    const auto found = reduced(session, [](const auto&... given) { return max(given...); });
    session.writer().write_value(required(found, session, "maximum"));
  });
}

void run_argmin(const Request& request) {
  on_values(request, [](Session& session) {
    const auto found = reduced(session, [](const auto&... given) { return argmin(given...); });
    write_extremum(session, required(found, session, "minimum"));
  });
}

void run_argmax(const Request& request) {
  on_values(request, [](Session& session) {
    const auto found = reduced(session, [](const auto&... given) { return argmax(given...); });
    write_extremum(session, required(found, session, "maximum"));
  });
}

void run_select(const Request& request) {
  on_values(request, [&](Session& session) {
    const Selection selection = select(session.queue(), session.values_in_their_rows(), request.where,
                                       {.capacity = request.capacity});
    session.write(selection.kept());
    if (selection.needed() > selection.count()) {
      throw DataError(fmt::format("needed a capacity of {} for all matches; wrote only the first {}",
                                  selection.needed(), selection.count()));
    }
  });
}

void run_devices() {
  std::string text;
  std::size_t position = 0;
  for (const Device& device : devices()) {
    std::vector<std::string_view> paths;
    paths.reserve(device.paths.size());
    for (const Path path : device.paths) paths.push_back(name_of(path));
    text += fmt::format("{}: {}\n   {}, {} compute units, {:.1f} GiB\n   {}, driver {}\n   paths: {}\n",
                        position++, device.name, name_of_kind(device.kind), device.compute_units,
                        static_cast<double>(device.memory_bytes) / 0x1p30, device.platform, device.driver,
                        fmt::join(paths, ", "));
  }
  OutputFile output("-");
  output.write(text);
  output.commit();
}

}  // namespace cltally::cli
