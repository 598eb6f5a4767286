#include "autotune/workloads.hpp"

#include <memory>
#include <random>

#include "cltally/bincount.hpp"
#include "cltally/scan.hpp"
#include "cltally/select.hpp"
#include "cltally/sum.hpp"
#include "launch/queue_state.hpp"

namespace cltally::detail {
namespace {

constexpr std::int32_t bins = 1024;

/// Each float is the whole number at its position, so a sum of floats is an integer rounded once.
struct Data {
  std::vector<std::int32_t> numbers;
  Array<std::int32_t> integers;
  Array<float> floats;
  Array<std::int32_t> index;
  Array<std::int32_t> integers_out;
  Array<float> floats_out;
};
using Shared = std::shared_ptr<const Data>;

std::int32_t bin_of(std::int32_t number) { return number & (bins - 1); }

Shared make_data(const Queue& queue, std::uint64_t n) {
  std::mt19937 random(1);
  std::vector<std::int32_t> numbers(n);
  std::vector<std::int32_t> index(n);
  for (std::uint64_t i = 0; i < n; ++i) {
    numbers[i] = static_cast<std::int32_t>(random()) >> 8;
    index[i] = bin_of(numbers[i]);
  }
  auto integers = to_device(queue, numbers);
  auto floats = to_device(queue, std::vector<float>(numbers.begin(), numbers.end()));
  return std::make_shared<Data>(Data{std::move(numbers),
                                     std::move(integers),
                                     std::move(floats),
                                     to_device(queue, index),
                                     {queue, n},
                                     {queue, n}});
}

/// So that an earlier candidate's result cannot pass for this one's.
void spoil(const Queue& queue, const AnyArray& out) {
  constexpr std::uint32_t rubbish = 0x7b7b7b7b;
  Access::state(queue)->stream->fill(Access::memory(out)->allocation(), rubbish, out.size() * sizeof rubbish,
                                     {});
}

/// `call` returns something from which `agrees` reads the result.
template <class Call, class Agrees>
Workload workload(const Shared& data, std::string name, Call call, Agrees agrees) {
  const auto is_right = [=](const Queue& queue) {
    spoil(queue, data->integers_out);
    spoil(queue, data->floats_out);
    return agrees(data->numbers, call(queue, *data));
  };
  return {std::move(name), {}, {}, [=](const Queue& queue) { call(queue, *data); }, is_right};
}

using Numbers = std::vector<std::int32_t>;

template <class T>
bool is_sum(const Numbers& numbers, const Future<T>& found) {
  std::int64_t total = 0;
  for (const std::int32_t number : numbers) total += number;
  return found.get() == static_cast<T>(total);
}

template <class T>
bool is_scan(const Numbers& numbers, const Array<T>& found) {
  const std::vector<T> prefixes = found.to_vector();
  std::int64_t total = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    total += numbers[i];
    if (prefixes[i] != static_cast<T>(total)) return false;
  }
  return true;
}

bool is_selection(const Numbers& numbers, const Selection& found) {
  Numbers negative = numbers;
  std::erase_if(negative, [](std::int32_t number) { return number >= 0; });
  return found.kept<std::int32_t>().to_vector() == negative;
}

bool is_bincount(const Numbers& numbers, const Array<float>& found) {
  std::vector<std::int64_t> totals(bins);
  for (const std::int32_t number : numbers) totals[bin_of(number)] += number;
  return found.to_vector() == std::vector<float>(totals.begin(), totals.end());
}

enum class Grid : std::uint8_t { chunks, tiles };

Workload varying(Workload load, const std::string& kernel, Grid grid, Path path, std::string steering = {}) {
  if (path != Path::cpu) load.numbers = {kernel + ".group", kernel + ".rows"};
  if (grid == Grid::chunks) load.numbers.push_back(kernel + ".groups_per_unit");
  load.steering = std::move(steering);
  return load;
}

/// For scan and select, of which the portable path has two kinds.
void add_passes(std::vector<Workload>& loads, Workload load, const std::string& kernel, Path path) {
  if (path != Path::portable) {
    const std::string entry = path == Path::nvidia && kernel == "scan" ? "scan_tiles" : kernel;
    loads.push_back(varying(load, entry, path == Path::cpu ? Grid::chunks : Grid::tiles, path));
    return;
  }
  loads.push_back(varying(load, kernel, Grid::chunks, path, kernel + "_passes=2"));
  loads.push_back(varying(load, kernel + "_tiles", Grid::tiles, path, kernel + "_passes=1"));
  if (kernel == "scan") loads.back().numbers.emplace_back("look_back_window");
  load.numbers = {kernel + "_passes"};
  loads.push_back(std::move(load));
}

}  // namespace

std::vector<Workload> workloads(const Queue& queue, std::uint64_t elements) {
  const auto integer_sum = [](const Queue& on, const Data& in) { return sum(on, in.integers); };
  const auto float_sum = [](const Queue& on, const Data& in) { return sum(on, in.floats); };
  const auto integer_scan = [](const Queue& on, const Data& in) {
    return scan_into(on, in.integers, in.integers_out);
  };
  const auto float_scan = [](const Queue& on, const Data& in) {
    return scan_into(on, in.floats, in.floats_out);
  };
  const auto selection = [](const Queue& on, const Data& in) {
    return select(on, in.integers, "x < 0", {.columns = {{.into = in.integers_out}}});
  };
  const auto binning = [](const Queue& on, const Data& in) {
    return bincount_into(on, in.index, in.floats, in.floats_out.slice(0, bins));
  };

  const Shared data = make_data(queue, elements);
  const Path path = queue.path();
  std::vector<Workload> loads = {
      varying(workload(data, "sum of integers", integer_sum, is_sum<std::int64_t>), "reduce", Grid::chunks,
              path),
      varying(workload(data, "sum of floats", float_sum, is_sum<float>), "exact_sum", Grid::chunks, path),
      varying(workload(data, "scan of floats", float_scan, is_scan<float>), "exact_scan",
              path == Path::nvidia ? Grid::tiles : Grid::chunks, path),
      varying(workload(data, "bincount of floats", binning, is_bincount), "bincount", Grid::chunks, path)};
  add_passes(loads, workload(data, "scan of integers", integer_scan, is_scan<std::int32_t>), "scan", path);
  // A CPU's select has no number to vary.
  if (path != Path::cpu) add_passes(loads, workload(data, "select", selection, is_selection), "select", path);
  return loads;
}

}  // namespace cltally::detail
