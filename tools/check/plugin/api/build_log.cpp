#include "check/plugin/api/build_log.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "check/plugin/code/source.hpp"

namespace cltally::check {
namespace {
using llvm::StringRef;

/// Clang prints "FILE:LINE:COLUMN: error: TEXT", then the source line, then a caret.
std::vector<Excerpt> errors_in(StringRef log) {
  const llvm::Regex located("^(.*):([0-9]+):([0-9]+): (fatal )?error: (.*)$");
  llvm::SmallVector<StringRef, 0> lines;
  log.split(lines, '\n');
  std::vector<Excerpt> errors;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    llvm::SmallVector<StringRef, 6> parts;
    if (located.match(lines[i], &parts)) {
      const bool is_quoted = i + 2 < lines.size() && lines[i + 2].contains('^');
      const auto column = static_cast<unsigned>(is_quoted ? lines[i + 2].find('^') + 1 : 1);
      errors.push_back({shown_file(parts[1]), static_cast<unsigned>(std::stoul(parts[2].str())), column,
                        is_quoted ? lines[i + 1].str() : "", parts[5].str()});
    } else if (lines[i].consume_front("error: ")) {
      errors.push_back({"", 0, 0, "", lines[i].str()});
    }
  }
  return errors;
}

struct Feature {
  const char* pattern;
  const char* name;
};

constexpr std::array<Feature, 8> missing_features = {{
    {"'[a-z_]*sub_group[a-z_]*'|cl_(khr|intel)_subgroup", "sub-groups"},
    {"'work_group_(reduce|scan|broadcast|all|any|barrier)", "work-group functions of OpenCL 2"},
    {"'(atomic_(u?int|u?long|float|double|flag|fetch_|load|store|init|exchange|compare_|work_item)|memory_("
     "order|scope))",
     "atomics of OpenCL 2"},
    {"cl_khr_fp16|type '[a-z_ ]*half[0-9]*'|'half[0-9]+'|half precision", "half-precision arithmetic"},
    {"'(pipe|queue_t|ndrange_t|enqueue_kernel|reserve_id_t)'", "pipes and device-side queues"},
    {"in asm|'asm'|inline assembly", "inline assembly"},
    {"'(intel|amd|arm)_[a-z0-9_]+'", "a vendor's built-in functions"},
    {"unknown argument:? '-cl-(nv|intel|amd|arm)", "a vendor's build options"},
}};

}  // namespace

void describe_build_failure(Finding& finding, const std::string& log) {
  const std::vector<Excerpt> errors = errors_in(log);
  finding.summary = "the program does not build: " +
                    (errors.empty() ? "the compiler gave no reason" : errors.front().label);
  finding.excerpts = errors;
  finding.why = "No kernel of this program can run.";
  finding.fix =
      "Correct the first error; the others may follow from it. The host gets the same text from "
      "clGetProgramBuildInfo with CL_PROGRAM_BUILD_LOG.";
  if (!errors.empty() && StringRef(errors.front().label).contains("access qualifier")) {
    finding.fix =
        "read_only and write_only are for images. Use const for a buffer that the kernel only reads.";
  }
}

std::string unsupported_feature(const std::string& log) {
  // Only the first error counts, since the others may follow from it.
  const std::vector<Excerpt> errors = errors_in(log);
  if (errors.empty()) return "";
  const Excerpt& first = errors.front();
  for (const Feature& feature : missing_features) {
    if (!llvm::Regex(feature.pattern).match(first.label)) continue;
    return std::string(feature.name) + " (line " + std::to_string(first.line) + ": " + first.label + ")";
  }
  return "";
}

}  // namespace cltally::check
