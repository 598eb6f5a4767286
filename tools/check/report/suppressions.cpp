#include "check/report/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace cltally::check {
namespace {

bool fits(const std::string& pattern, std::string_view text) {
  return fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

}  // namespace

Suppressions::Suppressions(const std::string& path) {
  if (path.empty()) return;
  std::ifstream file(path);
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    std::istringstream line(text.substr(0, text.find('#')));
    const std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
    if (words.empty()) continue;
    if (words.size() != 3 && words.size() != 4) {
      throw std::runtime_error(fmt::format("{}:{}: expected KIND KERNEL VARIABLE [LINE]", path, number));
    }
    if (std::none_of(kind_names.begin(), kind_names.end(), [&](auto kind) { return fits(words[0], kind); })) {
      throw std::runtime_error(fmt::format("{}:{}: unknown kind '{}'; the kinds are {}", path, number,
                                           words[0], fmt::join(kind_names, ", ")));
    }
    rules_.push_back({words[0], words[1], words[2], words.size() == 4 ? words[3] : "*"});
  }
  if (!file.eof()) throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
}

bool Suppressions::match(const Finding& finding) const {
  return std::any_of(rules_.begin(), rules_.end(), [&](const Rule& rule) {
    return fits(rule.kind, name_of(finding.kind)) && fits(rule.kernel, finding.kernel) &&
           fits(rule.variable, finding.variable) && fits(rule.line, std::to_string(finding.line()));
  });
}

}  // namespace cltally::check
