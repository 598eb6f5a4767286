#include "check/intercept/objects.hpp"

#include <array>
#include <unordered_map>

#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

/// Fewer of one type are more likely a cache, or left for the end of the process to release.
constexpr std::uint64_t pile = 100;

struct Census {
  const char* noun;
  const char* release;
  std::uint64_t alive = 0;
};

std::array<Census, 7> census = {{{"context", "clReleaseContext"},
                                 {"queue", "clReleaseCommandQueue"},
                                 {"memory object", "clReleaseMemObject"},
                                 {"sampler", "clReleaseSampler"},
                                 {"program", "clReleaseProgram"},
                                 {"kernel", "clReleaseKernel"},
                                 {"event", "clReleaseEvent"}}};

struct Held {
  ObjectType type;
  std::uint64_t references;
};

std::unordered_map<const void*, Held>& objects() {
  static auto& all = *new std::unordered_map<const void*, Held>;
  return all;
}

}  // namespace

std::uint64_t objects_alive(ObjectType type) { return census.at(static_cast<std::size_t>(type)).alive; }

void note_creation(const void* object, ObjectType type) {
  if (object == nullptr) return;
  objects()[object] = {type, 1};
  Census& kind = census.at(static_cast<std::size_t>(type));
  if (++kind.alive < pile) return;
  journal().add_gauge(kind.release, [&] {
    return describe(Leak{kind.noun, std::string(current_call()->name), kind.release});
  });
  journal().gauge(kind.release) = kind.alive;
}

void note_retain(const void* object) {
  if (const auto held = objects().find(object); held != objects().end()) ++held->second.references;
}

void note_release(const void* object) {
  const auto held = objects().find(object);
  if (held == objects().end() || --held->second.references > 0) return;
  Census& kind = census.at(static_cast<std::size_t>(held->second.type));
  if (kind.alive-- >= pile) journal().gauge(kind.release) = kind.alive < pile ? 0 : kind.alive;
  objects().erase(held);
  engine().forget(object);
  timeline().forget(object);
  forget_arguments(object);
  forget_program(object);
  forget_memory(object);
}

}  // namespace cltally::check
