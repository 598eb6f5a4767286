#include "check/intercept/pending.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "check/intercept/engine.hpp"
#include "check/intercept/journal.hpp"
#include "check/intercept/stack.hpp"

namespace cltally::check {
namespace {

/// Beyond this many, the oldest is taken to be complete.
constexpr std::size_t most_transfers = 1024;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
char* at(std::size_t address) { return reinterpret_cast<char*>(address); }

/// A large block goes back to the system when it is freed.
bool is_mapped(const Span& run) {
  const std::size_t start = run.begin - run.begin % sysconf(_SC_PAGESIZE);
  return msync(at(start), run.end - start, MS_ASYNC) == 0;
}

std::size_t hash_of(const Spans& memory) {
  std::size_t hash = 0;
  for (const Span& run : memory.runs()) {
    hash = hash * 31 + std::hash<std::string_view>()({at(run.begin), run.end - run.begin});
  }
  return hash;
}

void store(const std::string& bytes, const Spans& memory) {
  std::size_t done = 0;
  for (const Span& run : memory.runs()) done += bytes.copy(at(run.begin), run.end - run.begin, done);
}

}  // namespace

PendingTransfers& pending_transfers() {
  static auto& instance = *new PendingTransfers;
  return instance;
}

void host_learns(const Clock& clock) {
  engine().catch_up();
  timeline().observe(clock);
  pending_transfers().retire();
}

std::string PendingTransfers::copy_of(const Spans& memory) {
  std::string bytes;
  for (const Span& run : memory.runs()) bytes.append(at(run.begin), run.end - run.begin);
  return bytes;
}

Finding PendingTransfers::finding_for(const Transfer& transfer, EarlyHost::Act act) {
  Finding finding = describe(EarlyHost{act, transfer.use.by.command, transfer.name});
  finding.kernel = transfer.kernel;
  finding.variable = transfer.variable;
  return finding;
}

void PendingTransfers::report(const Transfer& transfer, EarlyHost::Act act) {
  journal().record(
      fmt::format("early {} {} {}", static_cast<int>(act), transfer.use.by.command, transfer.variable),
      [&] { return finding_for(transfer, act); });
}

void PendingTransfers::add(Job job, const Command& command, const Buffer& buffer, const Spans& memory,
                           const std::string& before) {
  if (transfers_.size() == most_transfers) {
    end(transfers_.front());
    transfers_.pop_front();
  }
  const Use use{
      {command.name, command.queue, job == Job::write ? Mode::read : Mode::write}, command.tick, memory};
  Transfer& transfer = transfers_.emplace_back(
      Transfer{job, use, buffer.name(), buffer.role.kernel, buffer.role.variable, 0, "", ""});
  if (job == Job::read) {
    transfer.result = copy_of(memory);
    store(before, memory);
  }
  transfer.hash = hash_of(memory);
  if (job == Job::read || job == Job::map_to_read) {
    transfer.gauge = fmt::format("unawaited {} {}", transfer.variable, Caller::current().hash());
    journal().add_gauge(transfer.gauge, [&] { return finding_for(transfer, EarlyHost::Act::never_waits); });
    ++journal().gauge(transfer.gauge);
  }
}

void PendingTransfers::end(const Transfer& transfer) {
  if (!transfer.gauge.empty()) --journal().gauge(transfer.gauge);
  const Spans& memory = transfer.use.bytes;
  if (!std::all_of(memory.runs().begin(), memory.runs().end(), is_mapped) ||
      hash_of(memory) != transfer.hash) {
    report(transfer,
           transfer.job == Job::write ? EarlyHost::Act::changes_source : EarlyHost::Act::changes_destination);
  } else if (transfer.job == Job::read) {
    store(transfer.result, memory);
  }
}

void PendingTransfers::make_way(const Command& command, Mode mode, const Spans& memory) {
  transfers_.remove_if([&](const Transfer& transfer) {
    const Use& earlier = transfer.use;
    if (!earlier.bytes.overlap(memory)) return false;
    if ((mode == Mode::write || earlier.by.mode == Mode::write) &&
        !timeline().precedes(earlier.tick, command)) {
      journal().record(fmt::format("host order {} {}", earlier.by.command, command.name), [&] {
        return describe(
            UnorderedCommands{earlier.by, {command.name, command.queue, mode}, "host memory", 0, 0});
      });
    }
    end(transfer);
    return true;
  });
}

void PendingTransfers::check_unmap(const Spans& memory) {
  transfers_.remove_if([&](const Transfer& transfer) {
    if (!transfer.use.bytes.overlap(memory)) return false;
    if (transfer.job == Job::map_to_read) report(transfer, EarlyHost::Act::never_waits);
    end(transfer);
    return true;
  });
}

void PendingTransfers::check_copy_into_new_buffer(const Spans& memory) {
  for (const Transfer& transfer : transfers_) {
    if (transfer.job != Job::write && transfer.use.bytes.overlap(memory))
      report(transfer, EarlyHost::Act::copies_destination);
  }
}

void PendingTransfers::retire() {
  transfers_.remove_if([](const Transfer& transfer) {
    if (!timeline().is_complete(transfer.use.tick)) return false;
    end(transfer);
    return true;
  });
}

}  // namespace cltally::check
