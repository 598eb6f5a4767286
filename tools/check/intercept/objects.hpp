#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "check/intercept/opencl.hpp"

// Counts the program's references to its OpenCL objects, and warns of objects that pile up.
namespace cltally::check {

enum class ObjectType : std::uint8_t { context, queue, memory, sampler, program, kernel, event };

template <typename T>
constexpr std::optional<ObjectType> object_type() {
  if (std::is_same_v<T, cl_context>) return ObjectType::context;
  if (std::is_same_v<T, cl_command_queue>) return ObjectType::queue;
  if (std::is_same_v<T, cl_mem>) return ObjectType::memory;
  if (std::is_same_v<T, cl_sampler>) return ObjectType::sampler;
  if (std::is_same_v<T, cl_program>) return ObjectType::program;
  if (std::is_same_v<T, cl_kernel>) return ObjectType::kernel;
  if (std::is_same_v<T, cl_event>) return ObjectType::event;
  return std::nullopt;
}

void note_creation(const void* object, ObjectType type);
void note_retain(const void* object);
/// After the last, the layer and the engine forget the object.
void note_release(const void* object);
std::uint64_t objects_alive(ObjectType type);

}  // namespace cltally::check
