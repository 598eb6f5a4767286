#include "check/intercept/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "check/intercept/host_state.hpp"

namespace cltally::check {
namespace {

/// Going on without the channel would let a faulty program pass as clean.
[[noreturn]] void give_up(const std::string& path) {
  std::fprintf(stderr, "cltally check: cannot write %s: %s\n", path.c_str(), std::strerror(errno));
  std::_Exit(2);
}

template <std::size_t size>
void copy_name(std::string_view name, std::array<char, size>& into) {
  into[name.copy(into.data(), size - 1)] = '\0';
}

}  // namespace

Journal& journal() {
  static auto* const instance = new Journal;  // Never destroyed: programs call OpenCL while they exit.
  return *instance;
}

Journal::Journal() : wants_readbacks_(std::getenv(channel::readbacks_variable) != nullptr) {
  open_files();
  std::atexit([] {
    if (journal().unsaved_) journal().save();
  });
  pthread_atfork(nullptr, nullptr, [] {
    journal().observations_ = {};
    journal().unsaved_ = false;
    journal().gauges_ = 0;
    journal().open_files();
  });
}

void Journal::open_files() {
  const char* folder = std::getenv(channel::folder_variable);
  path_stem_ = fmt::format("{}/{:020}-{}", folder == nullptr ? "." : folder,
                           std::chrono::steady_clock::now().time_since_epoch().count(), getpid());
  const std::string path = path_stem_ + channel::activity_suffix;
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  struct flock lock {};
  lock.l_type = F_WRLCK;
  if (file < 0 || posix_fallocate(file, 0, sizeof *activity_) != 0) give_up(path);
  fcntl(file, F_SETLK, &lock);
  void* mapping = mmap(nullptr, sizeof *activity_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) give_up(path);  // NOLINT(performance-no-int-to-ptr): the macro is such a cast
  activity_ = static_cast<channel::Activity*>(mapping);
}

Finding& Journal::add(const std::string& key, Finding finding) {
  finding.count = 1;
  finding.sequence = observations_.findings.size();
  if (finding.launch.number == 0 && launch_ != nullptr) finding.launch = launch_->shape;
  finding.stack = (launch_ != nullptr ? launch_->caller : Caller::current()).stack();
  Finding& added = observations_.findings[key] = std::move(finding);
  save();
  unsaved_ = true;
  return added;
}

std::uint64_t& Journal::gauge(const std::string& key) {
  const auto entry = observations_.findings.find(key);
  return entry == observations_.findings.end() ? spare_gauge_ : activity_->gauges.at(entry->second.gauge - 1);
}

Journal::During::During(const QueuedLaunch& launch) { journal().launch_ = &launch; }
Journal::During::~During() { journal().launch_ = nullptr; }

void Journal::discount(const std::string& key, std::uint64_t occurrences) {
  const auto entry = observations_.findings.find(key);
  if (entry == observations_.findings.end()) return;
  entry->second.count -= std::min(occurrences, entry->second.count);
  save();
}

void Journal::set_withdrawn(const std::string& key, bool withdrawn) {
  const auto entry = observations_.findings.find(key);
  if (entry == observations_.findings.end() || entry->second.withdrawn == withdrawn) return;
  entry->second.withdrawn = withdrawn;
  save();
}

void Journal::confirm(const std::string& key) {
  const auto entry = observations_.findings.find(key);
  if (entry == observations_.findings.end() || !(entry->second.is_warning || entry->second.withdrawn)) return;
  entry->second.is_warning = entry->second.withdrawn = false;
  save();
}

bool Journal::stands(const std::string& key) const {
  const auto entry = observations_.findings.find(key);
  return entry != observations_.findings.end() && entry->second.count > 0 && !entry->second.withdrawn;
}

void Journal::add_obstacle(const std::string& key, const std::string& reason) {
  if (observations_.obstacles.try_emplace(key, reason).second) save();
}

void Journal::remove_obstacle(const std::string& key) {
  if (observations_.obstacles.erase(key) > 0) save();
}

Readback& Journal::readback(const std::string& key) {
  unsaved_ = true;
  return observations_.readbacks[key];
}

void Journal::show_call(std::string_view name) { copy_name(name, activity_->call); }
void Journal::show_kernel(std::string_view name) { copy_name(name, activity_->kernel); }

void Journal::save() {
  const std::string draft = path_stem_ + ".draft";
  const std::string path = path_stem_ + channel::observations_suffix;
  if (!(std::ofstream(draft) << serialize(observations_) << std::flush)) give_up(draft);
  if (std::rename(draft.c_str(), path.c_str()) != 0) give_up(path);
  unsaved_ = false;
  ++saves_;
  last_save_ = std::chrono::steady_clock::now();
}

void Journal::save_if_due() {
  constexpr unsigned prompt_saves = 100;
  constexpr std::chrono::milliseconds interval(100);
  if (!unsaved_) return;
  if (saves_ < prompt_saves || std::chrono::steady_clock::now() - last_save_ > interval) save();
}

}  // namespace cltally::check
