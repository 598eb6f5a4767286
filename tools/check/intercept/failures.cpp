#include "check/intercept/failures.hpp"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "check/intercept/engine.hpp"
#include "check/intercept/error_words.hpp"
#include "check/intercept/host_state.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

/// Failures that the program may yet put right, counted by call and then by finding.
/// Whether a program looked at a status cannot be seen, but a retry that succeeds shows that it did.
using Attempt = std::tuple<std::string_view, const void*, std::uint64_t>;
std::map<Attempt, std::map<std::string, std::uint64_t>>& open_failures() {
  static auto& failures = *new std::map<Attempt, std::map<std::string, std::uint64_t>>;
  return failures;
}

void succeed(const Call& call) {
  auto& failures = open_failures();
  if (failures.empty()) return;
  if (const auto retried = failures.extract({call.name, call.object, call.detail})) {
    for (const auto& [key, count] : retried.mapped()) journal().discount(key, count);
  }
  // The program has moved on to other work.
  if (call.name.starts_with("clEnqueueNDRange") || call.name.starts_with("clEnqueueRead")) failures.clear();
}

void complete_wording(Finding& finding, const Call& call, const ErrorWords& words) {
  std::string what = finding.summary.empty() ? call.driver_message : finding.summary;
  if (what.empty()) what = words.meaning;
  finding.summary = fmt::format("{} failed with {}: {}", call.name, words.name, what);
  if (finding.why.empty()) finding.why = "A failed call does nothing, and only its status says so.";
  if (finding.fix.empty()) finding.fix = words.fix;
  finding.fix += " Check the status of every OpenCL call.";
}

}  // namespace

Call*& current_call() {
  static thread_local Call* call = nullptr;
  return call;
}

std::string conclude(Call& call, cl_int status) {
  const bool is_query = call.name.starts_with("clGet");
  if (engine().lacks(call.name, call.driver_message)) return "";
  if (status == CL_SUCCESS) {
    succeed(call);
    return "";
  }
  // Programs ask for what a device may not have. Too small a place for the answer is a mistake, though.
  if (is_query && !call.driver_message.starts_with("param_value_size")) return "";
  // These are the usual ways to ask whether there is such a device.
  if (call.name == "clCreateContextFromType" || call.name == "clCreateSubDevices") return "";
  if (call.is_harmless || journal().has_obstacle()) return "";

  // Making one buffer is no retry of making another.
  const bool makes_memory = call.name == "clCreateBuffer" || call.name == "clCreateSubBuffer" ||
                            call.name.starts_with("clCreateImage");
  std::string key = call.explained_by;
  if (key.empty()) {
    const ErrorWords words = words_for(status);
    key = fmt::format("{} {} {} {} {}", call.name, words.name, call.finding.kernel, call.finding.variable,
                      call.detail);
    journal().record(key, [&] {
      Finding finding = call.finding;
      complete_wording(finding, call, words);
      return finding;
    });
    journal().set_withdrawn(key, false);
    if (!makes_memory) ++open_failures()[{call.name, call.object, call.detail}][key];
  }
  for (const std::shared_ptr<Buffer>& buffer : call.buffers) buffer->excused_by = key;
  if (makes_memory) host_state().failed_allocation = key;
  if (call.name == "clCreateKernel" || call.name.starts_with("clCreateCommandQueue")) {
    host_state().lost_kernels.insert(key);
  }
  return key;
}

}  // namespace cltally::check
