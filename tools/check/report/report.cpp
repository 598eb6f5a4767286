#include "check/report/report.hpp"

#include <fmt/color.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <tuple>

namespace cltally::check {
namespace {

constexpr std::size_t page_width = 100;

const char* severity_of(const Finding& finding) { return finding.is_warning ? "warning" : "error"; }

/// Source text must not steer the terminal, and a tab would shift the caret.
std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string corner(const Finding& finding, std::int64_t Range::*end) {
  std::vector<std::int64_t> id;
  for (const Range& axis : finding.work_items) {
    if (!axis.empty()) id.push_back(axis.*end);
  }
  return id.size() == 1 ? std::to_string(id.front()) : fmt::format("({})", fmt::join(id, ", "));
}

std::string extent_of(const Finding& finding) {
  if (finding.kind == Kind::leak) return counted(finding.count, "object") + " at the end";
  std::string text = finding.count == 1 ? "once" : counted(finding.count, "time");
  const Range& indices = finding.indices;
  if (indices.low < indices.high)
    text += fmt::format(", at indices from {} to {}", indices.low, indices.high);
  if (!finding.work_items.front().empty()) {
    const std::string low = corner(finding, &Range::low);
    const std::string high = corner(finding, &Range::high);
    text += low == high ? ", in work-item " + low : fmt::format(", in work-items from {} to {}", low, high);
  }
  if (!finding.device.empty()) text += ", on a device with " + finding.device;
  return text;
}

std::string launch_of(const Finding& finding) {
  const LaunchShape& launch = finding.launch;
  if (launch.number == 0) return "";
  return fmt::format(
      "launch {}, with a global size of {} and {}", launch.number, fmt::join(launch.global, " x "),
      launch.local.empty() ? "no local size"
                           : fmt::format("a local size of {}", fmt::join(launch.local, " x ")));
}

std::string line_for(const Frame& frame) {
  const std::string place = frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line)
                                            : fmt::format("{}+{:#x}", frame.module, frame.offset);
  return frame.function.empty() ? place : fmt::format("{} at {}", frame.function, place);
}

class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}

  void add_finding(const Finding& finding) {
    const auto tint = finding.is_warning ? fmt::terminal_color::yellow : fmt::terminal_color::red;
    text_ += fmt::format("\n{}: {}\n",
                         bold(fmt::format("{}[{}]", severity_of(finding), name_of(finding.kind)), fg(tint)),
                         bold(printable(finding.summary)));
    add_place(finding);
    add_excerpts(finding.excerpts, tint);
    add_remark("seen", extent_of(finding));
    add_remark("in", launch_of(finding));
    for (const Frame& frame : finding.stack) {
      text_ += fmt::format("{} {}\n", margin(&frame == finding.stack.data() ? "host:" : ""),
                           printable(line_for(frame)));
    }
    add_remark("size", finding.sizes);
    add_remark("why", finding.why);
    add_remark("fix", finding.fix);
    if (!finding.replacement.empty() && replaced_kernels_.insert(finding.kernel).second)
      add_remark("or", finding.replacement);
  }

  void add_line(const std::string& line, fmt::text_style style = {}) {
    text_ += fmt::format("{} {}\n", bold("cltally check:", style), printable(line));
  }
  void add_gap() { text_ += '\n'; }
  const std::string& text() const { return text_; }

 private:
  std::string bold(const std::string& words, fmt::text_style style = {}) const {
    return colour_ ? fmt::format(style | fmt::emphasis::bold, "{}", words) : words;
  }
  std::string margin(const std::string& words) const {
    return bold(fmt::format("{:>7}", words), fg(fmt::terminal_color::blue));
  }

  void add_place(const Finding& finding) {
    std::vector<std::string> parts;
    if (!finding.kernel.empty()) parts.push_back("kernel " + finding.kernel);
    if (finding.line() != 0) {
      const std::string& file = finding.excerpts.front().file;
      parts.push_back(fmt::format("line {}{}{}", finding.line(), file.empty() ? "" : " of ", file));
    }
    if (parts.empty()) return;
    text_ += fmt::format("{} {}\n", margin("-->"), printable(fmt::format("{}", fmt::join(parts, ", "))));
  }

  void add_excerpts(std::vector<Excerpt> excerpts, fmt::terminal_color tint) {
    std::string file = excerpts.empty() ? "" : excerpts.front().file;
    std::stable_sort(excerpts.begin(), excerpts.end(), [own = file](const Excerpt& a, const Excerpt& b) {
      return std::tuple(a.file != own, a.file, a.line) < std::tuple(b.file != own, b.file, b.line);
    });
    std::string last_quote;
    for (const Excerpt& excerpt : excerpts) {
      if (excerpt.line == 0) continue;
      if (excerpt.file != file) {
        file = excerpt.file;
        text_ += fmt::format("{} {}\n", margin("-->"), file.empty() ? "the main source" : printable(file));
      }
      // Generated source can have very long lines: show the part around the caret.
      const std::size_t column = std::min<std::size_t>(std::max(excerpt.column, 1U) - 1, excerpt.text.size());
      const std::size_t start = column > page_width ? column - page_width / 2 : 0;
      const std::string quote = fmt::format("{} {}\n", margin(fmt::format("{} |", excerpt.line)),
                                            printable(excerpt.text.substr(start, page_width * 3 / 2)));
      if (quote != last_quote) text_ += quote;
      last_quote = quote;
      text_ += fmt::format("{} {}{}\n", margin("|"), std::string(column - start, ' '),
                           bold("^ " + printable(excerpt.label), fg(tint)));
    }
  }

  void add_remark(const char* heading, const std::string& remark) {
    if (remark.empty()) return;
    constexpr std::size_t indent = 7;
    text_ += margin(fmt::format("{}:", heading));
    std::istringstream words(printable(remark));
    std::size_t width = indent;
    for (std::string word; words >> word; width += word.size() + 1) {
      if (width > indent && width + word.size() >= page_width) {
        text_.append("\n").append(indent, ' ');
        width = indent;
      }
      text_.append(" ").append(word);
    }
    text_ += '\n';
  }

  bool colour_;
  std::string text_;
  std::set<std::string> replaced_kernels_;
};

std::string totals_of(const Report& report) {
  const std::size_t warnings = report.findings.size() - report.errors();
  std::string text = report.findings.empty() ? "no faults found"
                                             : fmt::format("{} and {}", counted(report.errors(), "error"),
                                                           counted(warnings, "warning"));
  text += report.launches_checked == report.launches ? " in "
                                                     : fmt::format(" in {} of ", report.launches_checked);
  text += counted(report.launches, "kernel launch");
  if (report.suppressed > 0) text += fmt::format(" ({} suppressed)", report.suppressed);
  return text;
}

}  // namespace

std::size_t Report::errors() const {
  return std::count_if(findings.begin(), findings.end(), [](auto& f) { return !f.is_warning; });
}

bool stderr_has_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string as_text(const Report& report, bool colour) {
  Page page(colour);
  for (const Finding& finding : report.findings) page.add_finding(finding);
  if (!report.findings.empty()) page.add_gap();
  for (const std::string& note : report.notes) page.add_line("note: " + note);
  for (const std::string& obstacle : report.obstacles) {
    page.add_line((report.errors() > 0 ? "there may be more: " : "could not check: ") + obstacle,
                  fg(fmt::terminal_color::red));
  }
  if (!report.findings.empty() || report.obstacles.empty()) page.add_line(totals_of(report));
  return page.text();
}

std::string as_json(const Report& report) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    std::string message = fmt::format("{}. Seen {}", finding.summary, extent_of(finding));
    if (finding.launch.number != 0) message += ", first in " + launch_of(finding);
    message +=
        fmt::format(". {}{}{} {}", finding.sizes, finding.sizes.empty() ? "" : " ", finding.why, finding.fix);
    const LaunchShape& shape = finding.launch;
    const Json launch = {{"number", shape.number},
                         {"global", shape.global},
                         {"local", shape.local.empty() ? Json() : Json(shape.local)}};
    Json stack = Json::array();
    for (const Frame& frame : finding.stack) stack.push_back(line_for(frame));
    if (!finding.replacement.empty()) message.append(" ").append(finding.replacement);
    findings.push_back({{"kind", name_of(finding.kind)},
                        {"severity", severity_of(finding)},
                        {"kernel", or_null(finding.kernel)},
                        {"line", finding.line() == 0 ? Json() : Json(finding.line())},
                        {"variable", or_null(finding.variable)},
                        {"launch", shape.number == 0 ? Json() : launch},
                        {"stack", stack},
                        {"message", message}});
  }
  Json document = {{"version", 1}, {"findings", findings}};
  if (!report.obstacles.empty()) document["incomplete"] = report.obstacles;
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cltally::check
