// One pass over points that are reached through a 1-based id list: it finds the highest, and keeps the ids
// of those above a triangle.
#include <cltally/select.hpp>
#include <random>

#include "existing_program.hpp"
#include "run_example.hpp"

namespace {

constexpr const char* left_of = R"(
bool left_of(float2 a, float2 b, float2 p) {
  return (b.x - a.x) * (p.y - a.y) > (b.y - a.y) * (p.x - a.x);
})";

bool search_own_buffers() {
  // Every height is negative, so 0 could not serve as the lowest.
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<float>(random() % limit); };
  std::vector<cl_float4> points(30'000);
  for (cl_float4& point : points) point = {{below(200), below(200), -1 - below(100'000), 0}};
  std::vector<cl_uint> ids;
  for (cl_uint id = 1; id <= points.size(); id += 3) ids.push_back(id);

  ExistingProgram program;
  cl_mem point_buffer = program.buffer(points);
  cl_mem id_buffer = program.buffer(ids);
  cl_mem corner_buffer = program.buffer(std::vector<cl_float2>{{{10, 10}}, {{150, 10}}, {{10, 150}}});
  cl_mem kept_buffer = program.buffer(std::vector<cl_uint>(ids.size()));

  const cltally::Queue queue(program.queue());
  const cltally::Array<cl_uint> id_list(queue, id_buffer, ids.size());
  const auto listed =
      cltally::gather(cltally::Array<cl_float4>(queue, point_buffer, points.size()), id_list, {.base = 1});
  const cltally::Expression in_triangle(
      "left_of(t[0], t[1], x.xy) && left_of(t[1], t[2], x.xy) && left_of(t[2], t[0], x.xy)",
      {{"t", cltally::Array<cl_float2>(queue, corner_buffer, 3)}}, left_of);
  const cltally::Column kept_ids{.from = id_list,
                                 .into = cltally::Array<cl_uint>(queue, kept_buffer, ids.size())};
  const auto [highest, inside] =
      cltally::argmax_and_select<float>(queue, listed, "x.z", in_triangle, {.columns = {kept_ids}});

  const std::uint64_t top = highest.get().value().id.value();
  const auto kept = program.read<cl_uint>(kept_buffer, inside.count());
  std::printf("point %llu is the highest; %zu are above the triangle\n", static_cast<unsigned long long>(top),
              kept.size());

  cl_uint expected_top = ids.front();
  std::vector<cl_uint> expected_kept;
  for (const cl_uint id : ids) {
    const auto [x, y, z, unused] = points[id - 1].s;
    if (z > points[expected_top - 1].s[2]) expected_top = id;
    if (x > 10 && y > 10 && x + y < 160) expected_kept.push_back(id);
  }
  return top == expected_top && kept == expected_kept;
}

}  // namespace

int main() { return run_example(search_own_buffers); }
