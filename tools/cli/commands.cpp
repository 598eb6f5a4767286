#include "commands.hpp"

#include <bit>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cltally/tune.hpp"
#include "io/ascii.hpp"
#include "io/errors.hpp"
#include "io/number_parser.hpp"
#include "io/output_file.hpp"
#include "io/scalars.hpp"
#include "operations.hpp"
#include "selftest/selftest.hpp"

namespace cltally::cli {
namespace {

using Kind = ParsedNumber::Kind;

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

/// Options are taken as text, because CLI11 would read 010 as octal and wrap -1 to 2^64 - 1.
CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& placeholder,
                      const std::string& help, const std::function<void(const std::string&)>& store) {
  return command.add_option_function<std::string>(flag, store, help)->type_name(placeholder);
}

CLI::Option* add_count(CLI::App& command, const std::string& flag, const std::string& placeholder,
                       const std::string& help, std::optional<std::uint64_t>& count) {
  return add_text(command, flag, placeholder, help, [flag, &count](const std::string& text) {
    const ParsedNumber number = parse_number(text, '.');
    if (!all_digits(text) || number.kind == Kind::integer_out_of_range) {
      throw CLI::ValidationError(flag, in_quotes(text) + " is not a whole number from 0 to 2^64 - 1");
    }
    count = number.bits;
  });
}

template <class T>
T chosen(const std::string& flag, const Choices<T>& choices, const std::string& text) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names += " " + name;
  }
  throw CLI::ValidationError(flag, in_quotes(text) + " is not one of" + names);
}

template <class T, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, const std::string& placeholder,
                        const std::string& help, const Choices<T>& choices, Target& target) {
  return add_text(command, flag, placeholder, help, [flag, choices, &target](const std::string& text) {
    target = chosen(flag, choices, text);
  });
}

Value number_for(const std::string& flag, const std::string& text) {
  const ParsedNumber number = parse_number(text, '.');
  if (!number.grouped_by_other_mark) {
    if (number.kind == Kind::integer) return std::bit_cast<std::int64_t>(number.bits);
    if (number.kind == Kind::large_integer) return number.bits;
    if (number.kind == Kind::real) return std::bit_cast<double>(number.bits);
  }
  throw CLI::ValidationError(flag, in_quotes(text) + " is not a 64-bit number such as 100 or -2.5e3");
}

void add_type(CLI::App& command, Request& request) {
  Choices<Type> types;
  for (const auto& spelling : scalar_spellings) types.emplace_back(spelling.name, spelling.scalar);
  add_choice(command, "--type", "TYPE", "The result's type: int8 to uint64, or float16 to float64", types,
             request.type);
}

void add_precision(CLI::App& command, Request& request) {
  add_choice<Precision>(command, "--precision", "exact|fast", "fast allows ordinary rounding of floats",
                        {{"exact", Precision::exact}, {"fast", Precision::fast}}, request.precision);
}

/// `needed` is the option that gives the indices, if one does.
void add_index_options(CLI::App& command, Request& request, const std::string& noun, CLI::Option* needed) {
  CLI::Option* base = add_choice<int>(command, "--base", "0|1", "The lowest " + noun + "; 0 by default",
                                      {{"0", 0}, {"1", 1}}, request.base);
  CLI::Option* drop = command.add_flag_callback(
      "--drop-out-of-range", [&request] { request.out_of_range = OutOfRange::drop; },
      "Leave out an " + noun + " that is out of range instead of failing");
  if (needed == nullptr) return;
  base->needs(needed);
  drop->needs(needed);
}

void add_through(CLI::App& command, Request& request) {
  CLI::Option* through = add_text(command, "--through", "IDS", "Use only the values that these ids point to",
                                  [&request](const std::string& ids) { request.through = ids; });
  add_index_options(command, request, "id", through);
}

void add_text_options(CLI::App& command, TextOptions& text) {
  const std::string group = "Reading text";
  command.add_flag("--skip-empty", text.skip_empty, "Leave out rows whose cell is empty or NA")->group(group);
  add_choice<char>(command, "--decimal", "point|comma", "The decimal mark", {{"point", '.'}, {"comma", ','}},
                   text.decimal_mark)
      ->group(group);
  add_choice<char>(command, "--separator", "NAME", "Between cells: comma, semicolon, tab, pipe or space",
                   {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"pipe", '|'}, {"space", ' '}},
                   text.separator)
      ->group(group);
  add_count(command, "--header", "LINE", "The line with the column names; 0 for none", text.header_line)
      ->group(group);
  add_choice<bool>(command, "--comments", "skip|data", "What rows that start with #, % or // are",
                   {{"skip", true}, {"data", false}}, text.skips_comments)
      ->group(group);
  add_choice<bool>(command, "--row-names", "yes|no",
                   "Whether rows start with a cell that the header does not name",
                   {{"yes", true}, {"no", false}}, text.has_row_names)
      ->group(group);
  command.add_option("--encoding", text.encoding, "Such as windows-1252; UTF-8 by default")
      ->type_name("NAME")
      ->group(group);
}

void add_device_options(CLI::App& command, QueueOptions& queue) {
  const std::string group = "Device";
  command.add_option("--device", queue.device, "A number from `cltally devices`, gpu, cpu or part of a name")
      ->type_name("DEVICE")
      ->group(group);
  add_text(command, "--path", "PATH", "The code path: nvidia, portable or cpu",
           [&queue](const std::string& name) { queue.path = path_named(name); })
      ->group(group);
}

struct Operation {
  std::string name;
  std::string summary;
  std::string examples;
  void (*run)(const Request&);
  std::string array = "VALUES";
};

CLI::App& add_operation(CLI::App& app, Request& request, const Operation& operation) {
  CLI::App& command = *app.add_subcommand(operation.name, operation.summary);
  command
      .add_option(operation.array, request.array, "FILE.npy, a one-column text file, FILE.csv:COLUMN or -")
      ->type_name("")
      ->required();
  command.add_option("-o,--output", request.output, "Write FILE.npy or FILE.csv instead of printing")
      ->type_name("FILE");
  add_text_options(command, request.text);
  add_device_options(command, request.queue);
  command.footer("Examples:\n" + operation.examples);
  command.callback([run = operation.run, &request] { run(request); });
  return command;
}

void add_totals(CLI::App& app, Request& request) {
  CLI::App& sum = add_operation(app, request,
                                {"sum", "The exact sum",
                                 "  cltally sum weather.csv:rain\n"
                                 "  cltally sum samples.npy --type float64\n"
                                 "  seq 1024 | cltally sum -",
                                 run_sum});
  add_type(sum, request);
  add_precision(sum, request);
  add_through(sum, request);

  CLI::App& scan = add_operation(app, request,
                                 {"scan", "Running sums",
                                  "  cltally scan weather.csv:rain\n"
                                  "  cltally scan lengths.npy --exclusive -o offsets.npy",
                                  run_scan});
  scan.add_flag("--exclusive", request.exclusive, "Leave each value out of its own sum");
  add_text(scan, "--initial", "NUMBER", "Start from NUMBER instead of 0",
           [&request](const std::string& text) { request.initial = number_for("--initial", text); });
  add_type(scan, request);
  add_precision(scan, request);

  CLI::App& bincount =
      add_operation(app, request,
                    {"bincount", "Count each index, or add up its weights",
                     "  cltally bincount labels.npy\n"
                     "  cltally bincount sales.csv:month --weights sales.csv:amount --base 1",
                     run_bincount, "INDEX"});
  add_text(bincount, "--weights", "VALUES", "One weight for each index",
           [&request](const std::string& weights) { request.weights = weights; });
  add_count(bincount, "--bins", "N", "How many bins; by default enough for the largest index", request.bins);
  add_index_options(bincount, request, "index", nullptr);
  add_type(bincount, request);
}

void add_moments(CLI::App& app, Request& request) {
  const std::vector<Operation> moments{{"mean", "The exact mean", "", run_mean},
                                       {"var", "The exact variance", "", run_var},
                                       {"std", "The standard deviation", "", run_std}};
  for (Operation operation : moments) {
    const bool has_ddof = operation.run != run_mean;
    operation.examples = "  cltally " + operation.name + " weather.csv:rain\n  cltally " + operation.name +
                         (has_ddof ? " samples.npy --ddof 1" : " samples.npy --type float64");
    CLI::App& command = add_operation(app, request, operation);
    if (has_ddof)
      add_count(command, "--ddof", "N", "Divide by the count less N: 1 for a sample; 0 by default",
                request.ddof);
    add_type(command, request);
    add_through(command, request);
  }
}

void add_histogram(CLI::App& app, Request& request) {
  CLI::App& histogram =
      add_operation(app, request,
                    {"histogram", "Count the values in each interval, or add up their weights",
                     "  cltally histogram weather.csv:rain\n"
                     "  cltally histogram weather.csv:wind --weights weather.csv:rain --bins 5 --range 0 10\n"
                     "  cltally histogram ages.npy --edges limits.txt -o counts.npy\n\n"
                     "A terminal gets a bar chart; a pipe or a file gets one value for each bin.",
                     run_histogram});
  add_text(histogram, "--weights", "VALUES", "One weight for each value",
           [&request](const std::string& weights) { request.weights = weights; });
  CLI::Option* bins = add_count(histogram, "--bins", "N", "How many even bins; 10 by default", request.bins);
  const auto store_range = [&request](const std::pair<std::string, std::string>& ends) {
    request.range = {number_for("--range", ends.first), number_for("--range", ends.second)};
  };
  CLI::Option* range =
      histogram
          .add_option_function<std::pair<std::string, std::string>>(
              "--range", store_range, "The outer edges; by default the least and greatest value")
          ->type_name("LOW HIGH");
  add_text(histogram, "--edges", "VALUES", "Every edge, in rising order",
           [&request](const std::string& edges) { request.edges = edges; })
      ->excludes(bins, range);
  add_type(histogram, request);
}

void add_extremes(CLI::App& app, Request& request) {
  const std::vector<Operation> extremes{
      {"min", "The least value", "", run_min},
      {"max", "The greatest value", "", run_max},
      {"argmin", "The position of the least value, from 0, then the value", "", run_argmin},
      {"argmax", "The position of the greatest value, from 0, then the value", "", run_argmax}};
  for (Operation operation : extremes) {
    operation.examples = "  cltally " + operation.name + " weather.csv:rain\n  cltally " + operation.name +
                         " heights.npy --through ids.txt --base 1";
    if (operation.name.starts_with("arg")) {
      operation.examples +=
          "\n\nWith --through, the position is among the ids, and a third line gives the id.";
    }
    add_through(add_operation(app, request, operation), request);
  }
}

void add_select(CLI::App& app, Request& request) {
  CLI::App& select =
      add_operation(app, request,
                    {"select", "The values that meet a condition, in order",
                     "  cltally select weather.csv:rain --where 'x > 30'\n"
                     "  cltally select samples.npy --where 'i % 2 == 0 && !isnan(x)' -o even.npy",
                     run_select});
  select.add_option("--where", request.where, "OpenCL C, over the value x and its position i")
      ->type_name("CONDITION")
      ->required();
  add_count(select, "--capacity", "N", "Write at most N values, and exit 1 if more match", request.capacity);
}

void add_order(CLI::App& app, Request& request) {
  add_operation(app, request,
                {"median", "The middle value, or the mean of the middle two",
                 "  cltally median weather.csv:rain", run_median});

  CLI::App& group =
      add_operation(app, request,
                    {"group", "A line of CSV for each key: the key, then a statistic of its values",
                     "  cltally group weather.csv:sky --values weather.csv:rain\n"
                     "  cltally group labels.npy --values heights.npy --op count,mean,std -o heights.csv",
                     run_group, "KEYS"});
  group.get_option("--output")->description("Write FILE.csv or FILE.tsv instead of printing");
  add_text(group, "--values", "VALUES", "One value for each key", [&request](const std::string& values) {
    request.grouped = values;
  })->required();
  const Choices<GroupOp> ops = {{"sum", GroupOp::sum},       {"min", GroupOp::min},
                                {"max", GroupOp::max},       {"count", GroupOp::count},
                                {"mean", GroupOp::mean},     {"var", GroupOp::variance},
                                {"std", GroupOp::deviation}, {"median", GroupOp::median}};
  const auto store_ops = [ops, &request](const std::vector<std::string>& names) {
    request.group_ops.clear();
    for (const std::string& name : names) request.group_ops.push_back(chosen("--op", ops, name));
  };
  group
      .add_option_function<std::vector<std::string>>(
          "--op", store_ops,
          "sum (the default), min, max, count, mean, var, std or median; or several, with commas")
      ->type_name("OP")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_count(group, "--ddof", "N", "var and std divide by the count less N; 0 by default", request.ddof);
  add_choice<bool>(group, "--keys", "numbers|text", "Whether 1.1 and 1.10 are one key",
                   {{"numbers", true}, {"text", false}}, request.text.keys_are_numbers)
      ->group("Reading text");
}

void add_selftest(CLI::App& app, int& exit_status) {
  const auto options = std::make_shared<selftest::Options>();
  CLI::App& command = *app.add_subcommand("selftest", "Verify every operation on a device");
  command.add_flag("--quick", options->quick, "Use only short inputs");
  command.add_option("--only", options->only, "Run the checks whose names contain TEXT")->type_name("TEXT");
  add_device_options(command, options->queue);
  command.footer(
      "Examples:\n  cltally selftest\n  cltally selftest --device gpu --path portable --only scan\n\n"
      "Without --path it tries each code path that suits the device. It exits 1 if a result is wrong.");
  command.callback([options, &exit_status] { exit_status = selftest::run(*options) ? 0 : exit_bad_data; });
}

void add_tune(CLI::App& app) {
  const auto options = std::make_shared<TuneOptions>();
  options->progress = [](const std::string& line) { std::cerr << line << '\n'; };
  CLI::App& command = *app.add_subcommand("tune", "Measure a device, and store the parameters that suit it");
  add_count(command, "--elements", "N", "The length of the inputs to time", options->elements);
  add_device_options(command, options->queue);
  command.footer(
      "Example:\n  cltally tune --device gpu\n\n"
      "Prints the path of the file, which later runs load. Delete it to go back to the defaults.");
  command.callback([options] {
    const std::string file = tune(*options);
    OutputFile output("-");
    output.write(file + '\n');
    output.commit();
  });
}

}  // namespace

void add_commands(CLI::App& app, Request& request, int& exit_status) {
  add_totals(app, request);
  add_moments(app, request);
  add_histogram(app, request);
  add_extremes(app, request);
  add_select(app, request);
  add_order(app, request);
  app.add_subcommand("devices", "List the OpenCL devices, best first")
      ->footer("Example:\n  cltally devices\n  cltally sum samples.npy --device 0")
      ->callback(run_devices);
  add_selftest(app, exit_status);
  add_tune(app);
}

}  // namespace cltally::cli
