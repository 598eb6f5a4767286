// Algebraic tomography (SART). A kernel follows each ray through the image, compares what it finds with the
// reading, and appends a (weight, cell) pair for each cell to correct. bincount adds them to the image.
// Usage: example_tomography [PICTURE.pgm]
#include <algorithm>
#include <cltally/append.hpp>
#include <cltally/bincount.hpp>
#include <cltally/kernel_header.hpp>
#include <fstream>

#include "existing_program.hpp"
#include "phantom.hpp"
#include "run_example.hpp"

namespace {

/// Each correction uses one view in this many.
constexpr int subsets = 20;
constexpr int sweeps = 8;

constexpr const char* source = R"(
#include <cltally.cl>

// Joseph's method: a ray crosses each row, or each column if it is flat, between two cells. This gives the
// k-th of those cells, and returns its share of the ray's length, or 0 if it is outside the image.
float visit(int side, float2 normal, float distance, int k, uint* cell) {
  const bool is_steep = fabs(normal.x) > fabs(normal.y);
  const float2 n = is_steep ? normal : normal.yx;
  const float centre = (side - 1) * 0.5f;
  const float crossing = centre + (distance - (k / 2 - centre) * n.y) / n.x;
  const int across = (int)floor(crossing) + k % 2;
  *cell = is_steep ? k / 2 * side + across : across * side + k / 2;
  return across >= 0 && across < side ? (1 - fabs(crossing - across)) / fabs(n.x) : 0;
}

kernel void correct(int side, int views, int subsets, int subset, const global float* readings,
                    const global float* image, global float* weights, global uint* cells,
                    global cltally_list* list) {
  local cltally_space space;
  const int view = get_global_id(0) / side * subsets + subset;
  const int ray = get_global_id(0) % side;
  const float2 normal = (float2)(cospi((float)view / views), sinpi((float)view / views));
  const float distance = ray - (side - 1) * 0.5f;

  float found = 0, length = 0;
  uint visited = 0, cell;
  for (int k = 0; k < 2 * side; ++k) {
    const float share = visit(side, normal, distance, k, &cell);
    if (share <= 0) continue;
    found += share * image[cell];
    length += share;
    ++visited;
  }
  const float correction = (readings[view * side + ray] - found) / length / (views / subsets);

  // One atomic for the whole group. If the list is full, a ray gets fewer slots than it asks for.
  const cltally_slots slots = cltally_reserve(list, visited, &space);
  for (uint k = 0, written = 0; k < 2 * side && written < slots.count; ++k) {
    const float share = visit(side, normal, distance, k, &cell);
    if (share <= 0) continue;
    weights[slots.first + written] = share * correction;
    cells[slots.first + written++] = cell;
  }
})";

std::vector<float> reconstruct(ExistingProgram& program, const cltally::Queue& queue, std::size_t group) {
  cl_kernel correct = program.build(cltally::with_kernel_header(queue, source), "correct");
  cl_mem readings = program.buffer(scan_phantom());
  cl_mem image = program.buffer(std::vector<float>(side * side));

  // The list starts far too small, and grows to what the kernel turns out to need.
  cltally::AppendList list(queue, {cltally::Scalar::f32, cltally::Scalar::u32}, 1000);
  for (int step = 0; step < sweeps * subsets; ++step) {
    // Steps that look from very different angles converge sooner.
    const int subset = step * 7 % subsets;
    const auto launch = [&] {
      program.launch(correct, views / subsets * side, group, side, views, subsets, subset, readings, image,
                     list.column(0).native(), list.column(1).native(), list.counter());
    };
    const cltally::Selection pairs = list.run(launch, {.grow = true});
    cltally::bincount_into(queue, pairs.input(1), pairs.input(0),
                           cltally::Array<float>(queue, image, side * side), {.add = true})
        .wait();
  }
  return program.read<float>(image, side * side);
}

void save_side_by_side(const std::string& path, const std::vector<float>& left,
                       const std::vector<float>& right) {
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << 2 * side << ' ' << side << "\n255\n";
  for (int pixel = 0; pixel < 2 * side * side; ++pixel) {
    const float density = (pixel / side % 2 == 0 ? left : right)[pixel / (2 * side) * side + pixel % side];
    file.put(static_cast<char>(std::lround(255 * std::clamp(density, 0.0F, 1.0F))));
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

bool reconstruct_phantom(const std::string& picture) {
  ExistingProgram program;
  const cltally::Queue queue(program.queue());
  const std::vector<float> image = reconstruct(program, queue, 64);
  const std::vector<float> phantom = draw_phantom();
  save_side_by_side(picture, phantom, image);

  double squares = 0;
  for (int cell = 0; cell < side * side; ++cell) squares += std::pow(image[cell] - phantom[cell], 2);
  const double error = std::sqrt(squares) / side;
  // Other groups append in another order, but exact sums do not depend on it.
  const bool repeats = reconstruct(program, queue, 16) == image;
  std::printf("%s has the phantom and its reconstruction, which is off by %.4f (root mean square)\n",
              picture.c_str(), error);
  std::printf("with another work-group size, %s\n", repeats ? "every bit is the same" : "it DIFFERS");
  return error < 0.035 && repeats;
}

}  // namespace

int main(int argc, char** argv) {
  return run_example([&] { return reconstruct_phantom(argc > 1 ? argv[1] : "tomography.pgm"); });
}
