#include "launch/codegen/source.hpp"

#include <algorithm>
#include <stdexcept>

namespace cltally::detail {
namespace {

struct KernelFile {
  std::string_view name;
  std::string_view text;
};

// As literals of this kind the texts have their lengths. Counting them would pass a limit of Clang's.
using namespace std::string_view_literals;

constexpr KernelFile kernel_files[] = {
#include "embedded_kernels.inc"
};

std::string_view text_of(std::string_view file) {
  const auto* found = std::ranges::find(kernel_files, file, &KernelFile::name);
  if (found == std::end(kernel_files)) throw std::logic_error("no kernel file " + std::string(file));
  return found->text;
}

}  // namespace

void Source::add_file(std::string_view file, const Substitutions& substitutions) {
  constexpr std::string_view include = "#include \"";
  if (included_once_.contains(file)) return;
  for (std::string_view rest = text_of(file); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.starts_with("#pragma once")) {
      included_once_.emplace(file);
    } else if (line.starts_with(include)) {
      add_file(line.substr(include.size(), line.rfind('"') - include.size()), substitutions);
    } else if (line.starts_with("#line resume")) {
      text_ += "#line " + std::to_string(std::ranges::count(text_, '\n') + 2) + " \"cltally\"\n";
    } else {
      add_line(line, substitutions);
    }
  }
}

void Source::add_line(std::string_view line, const Substitutions& substitutions) {
  for (std::size_t open = line.find("${"); open != std::string_view::npos; open = line.find("${")) {
    const std::size_t close = line.find('}', open);
    text_ += line.substr(0, open);
    text_ += substitutions.at(std::string(line.substr(open + 2, close - open - 2)));
    line.remove_prefix(close + 1);
  }
  text_ += line;
  text_ += '\n';
}

}  // namespace cltally::detail
