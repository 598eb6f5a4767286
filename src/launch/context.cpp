#include "launch/context.hpp"

#include "launch/background.hpp"
#include "launch/disk_cache.hpp"
#include "launch/marks.hpp"

namespace cltally::detail {

Context::~Context() { finish_background(); }

std::uint64_t Context::programs_compiled() const noexcept {
  finish_background();
  return programs_compiled_;
}

std::string Context::key_of(const std::string& source, const std::string& options) const {
  return backend_->identity() + '\n' + options + '\n' + std::to_string(source.size()) + '\n' + source;
}

std::shared_ptr<Context::Entry> Context::entry_for(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (programs_.size() >= max_cached_programs && !programs_.contains(key)) programs_.clear();
  return programs_.try_emplace(key, std::make_shared<Entry>()).first->second;
}

bool Context::lacks(const std::string& source, const std::string& options) {
  const std::string key = key_of(source, options);
  if (const std::scoped_lock lock(mutex_); programs_.contains(key)) return false;
  return !disk_cache::load(key);
}

void Context::start_on(const std::string& source, const std::string& options) {
  entry_for(key_of(source, options));
  run_in_background([=, this] { ignoring_failure([&] { program(source, options); }); });
}

std::shared_ptr<Module> Context::program(const std::string& source, const std::string& options) {
  const std::string key = key_of(source, options);
  const std::shared_ptr<Entry> entry = entry_for(key);
  const std::scoped_lock building(entry->building);
  if (!entry->module) entry->module = build(key, source, options);
  return entry->module;
}

std::shared_ptr<Module> Context::build(const std::string& key, const std::string& source,
                                       const std::string& options) {
  // The simulator's reports quote source lines, which a binary lacks.
  const bool use_disk = !facts().simulator;
  if (const auto binary = use_disk ? disk_cache::load(key) : std::nullopt) {
    if (auto loaded = backend_->load(*binary, options)) return loaded;
  }
  auto compiled = backend_->compile(source, options);
  ++programs_compiled_;
  // A driver may compile the program again to give us its binary.
  if (use_disk && disk_cache::writable()) disk_cache::store(key, compiled->binary());
  return compiled;
}

std::weak_ptr<Marks>& Context::place_of_marks(const void* whole) {
  if (marks_.size() >= marks_to_sweep_) {
    std::erase_if(marks_, [](const auto& entry) { return entry.second.expired(); });
    marks_to_sweep_ = 2 * marks_.size() + 64;
  }
  return marks_[whole];
}

std::shared_ptr<Marks> Context::marks_of(const void* whole) {
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<Marks>& place = place_of_marks(whole);
  std::shared_ptr<Marks> marks = place.lock();
  if (!marks) place = marks = std::make_shared<Marks>();
  return marks;
}

void Context::share_marks(const void* whole, const std::shared_ptr<Marks>& marks) {
  const std::scoped_lock lock(mutex_);
  place_of_marks(whole) = marks;
}

}  // namespace cltally::detail
