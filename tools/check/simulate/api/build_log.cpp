#include "check/simulate/api/build_log.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "check/simulate/code/source.hpp"

namespace cltally::check {
using llvm::StringRef;

/// Clang prints "FILE:LINE:COLUMN: error: TEXT", then the source line, then a caret.
std::vector<Excerpt> errors_in(const std::string& log) {
  const llvm::Regex located("^(.*):([0-9]+):([0-9]+): (fatal )?error: (.*)$");
  llvm::SmallVector<StringRef, 0> lines;
  StringRef(log).split(lines, '\n');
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

namespace {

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

std::string unsupported_feature(const Excerpt& error) {
  for (const Feature& feature : missing_features) {
    if (!llvm::Regex(feature.pattern).match(error.label)) continue;
    return std::string(feature.name) + " (line " + std::to_string(error.line) + ": " + error.label + ")";
  }
  return "";
}

}  // namespace cltally::check
