// Puts a program's text together from the files in kernels/.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace cltally::detail {

using Substitutions = std::map<std::string, std::string, std::less<>>;

class Source {
 public:
  /// Appends a file. It follows #include and #pragma once, replaces each ${key}, and turns "#line resume"
  /// into the true line number. What it puts in is not scanned again. It knows nothing of #if, so a file
  /// that two branches need must be included ahead of both.
  void add_file(std::string_view file, const Substitutions& substitutions = {});
  void add_text(std::string_view text) { text_ += text; }

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

 private:
  void add_line(std::string_view line, const Substitutions& substitutions);

  std::string text_;
  std::set<std::string, std::less<>> included_once_;
};

}  // namespace cltally::detail
