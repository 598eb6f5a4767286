// The words for what the host program does wrong.
#include <fmt/core.h>

#include "check/report/faults.hpp"

namespace cltally::check {

Finding describe(const UnorderedCommands& fault) {
  const auto& [earlier, later, memory, begin, end] = fault;
  const bool one_queue = earlier.queue == later.queue;
  const auto named = [&](const CommandUse& use) {
    return one_queue ? use.command : fmt::format("{} on queue {}", use.command, use.queue);
  };
  Finding finding;
  finding.kind = Kind::missing_wait;
  finding.summary = fmt::format("{} {} {}{} while {} may still {} it", named(later), verb_for(later.mode),
                                memory, begin == end ? "" : fmt::format(" (bytes {} to {})", begin, end - 1),
                                named(earlier), earlier.mode == Mode::read ? "read" : "write");
  finding.why = one_queue ? "The queue is out of order, so it may run its commands in any order, or at once."
                          : "Commands on different queues may run in any order, or at once. clFlush does not "
                            "order them.";
  finding.fix = fmt::format(
      "Put the event of {} in the wait list of {}, or call {} between them.", earlier.command, later.command,
      one_queue ? "clEnqueueBarrierWithWaitList" : fmt::format("clFinish on queue {}", earlier.queue));
  return finding;
}

Finding describe(const EarlyHost& fault) {
  using Act = EarlyHost::Act;
  Finding finding;
  finding.kind = Kind::missing_wait;
  const std::string command = fmt::format("a non-blocking {} of {}", fault.command, fault.memory);
  const char* before = "using the data";
  finding.why =
      "The call returns at once, and the data arrives at some later time. Here it arrives only when the "
      "program waits.";
  switch (fault.act) {
    case Act::changes_source:
      finding.summary =
          fmt::format("the host changes or frees the source of {} before waiting for it", command);
      finding.why = "The call returns at once, and the device reads the host's memory at some later time.";
      before = "reusing that memory";
      break;
    case Act::changes_destination:
      finding.summary =
          fmt::format("the host changes or frees the result of {} before waiting for it", command);
      before = "touching that memory";
      break;
    case Act::copies_destination:
      finding.summary =
          fmt::format("the host makes a buffer from the result of {} before waiting for it", command);
      break;
    case Act::never_waits:
      finding.summary = fmt::format("the program never waits for {}", command);
      break;
  }
  finding.fix = fmt::format(
      "Pass CL_TRUE to make {} block, or call clWaitForEvents on its event or clFinish on its "
      "queue before {}.",
      fault.command, before);
  return finding;
}

Finding describe(const EarlyProfiling& fault) {
  Finding finding;
  finding.kind = Kind::missing_wait;
  finding.summary = fmt::format(
      "clGetEventProfilingInfo asks for the times of {} before anything waited for it", fault.command);
  finding.why = "Until the command is complete, the call fails with CL_PROFILING_INFO_NOT_AVAILABLE.";
  finding.fix = "Call clWaitForEvents on that event, or clFinish on its queue, first.";
  return finding;
}

Finding describe(const UnwrittenOutput& fault) {
  Finding finding;
  finding.kind = Kind::unwritten_output;
  finding.why =
      "The host gets whatever was in that memory before, which is often zero on the first run only.";
  if (fault.variable.empty()) {
    finding.summary = fmt::format("the host reads a buffer of {} that it never wrote or gave to a kernel",
                                  counted(fault.buffer_size, "byte"));
    finding.fix = "Check that this is the buffer that the kernel received, and that the launch comes first.";
    return finding;
  }
  finding.variable = fault.variable;
  finding.cause = "never written";
  finding.summary = fmt::format("the host reads {}[{}]{}, which nothing wrote (unwritten: {} of the {} read)",
                                fault.variable, fault.first_index, fault.field, fault.unwritten,
                                counted(fault.elements_read, "element"));
  finding.excerpts = {fault.writer};
  finding.fix =
      "Write every element on every path and launch enough work-items to cover them, or clear the buffer "
      "first with clEnqueueFillBuffer, or read only the part that was written.";
  return finding;
}

Finding describe(const Leak& fault) {
  Finding finding;
  finding.kind = Kind::leak;
  finding.is_warning = true;
  finding.summary = fmt::format("{}s from {} pile up and are never released", fault.noun, fault.call);
  finding.why =
      fmt::format("Each {} holds memory in the driver, so a long run slows down or runs out.", fault.noun);
  finding.fix = fmt::format("Call {} when you are done with each{}.", fault.release,
                            fault.noun == "event" ? ", or pass NULL where you need no event" : "");
  return finding;
}

Finding describe_build_failure(const std::vector<Excerpt>& errors) {
  const std::string first = errors.empty() ? "the compiler gave no reason" : errors.front().label;
  Finding finding;
  finding.kind = Kind::build;
  finding.summary = "the program does not build: " + first;
  finding.excerpts = errors;
  finding.why = "No kernel of this program can run.";
  finding.fix =
      first.find("access qualifier") != std::string::npos
          ? "read_only and write_only are for images. Use const for a buffer that the kernel only reads."
          : "Correct the first error; the others may follow from it. The host gets the same text from "
            "clGetProgramBuildInfo with CL_PROGRAM_BUILD_LOG.";
  return finding;
}

}  // namespace cltally::check
