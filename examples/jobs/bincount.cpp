// out[index[i]] += weight[i] on your own buffers, with no race, whatever the pattern of the indices.
#include <cltally/bincount.hpp>

#include "existing_program.hpp"
#include "run_example.hpp"

namespace {

std::vector<float> add_into_bins(ExistingProgram& program, const cltally::Queue& queue,
                                 const std::vector<int>& index, const std::vector<float>& weights,
                                 std::size_t bins) {
  cl_mem index_buffer = program.buffer(index);
  cl_mem weight_buffer = program.buffer(weights);
  // The output is overwritten, so it needs no clearing.
  cl_mem out = program.buffer(std::vector<float>(bins, -99));

  // Waiting is what reports an index out of range, as a cltally::IndexError.
  cltally::bincount_into(queue, cltally::Array<int>(queue, index_buffer, index.size()),
                         cltally::Array<float>(queue, weight_buffer, weights.size()),
                         cltally::Array<float>(queue, out, bins))
      .wait();

  std::vector<float> totals = program.read<float>(out, bins);
  for (const float total : totals) std::printf("%g ", total);
  std::puts("");
  return totals;
}

bool count_pairs_and_windows() {
  ExistingProgram program;
  const cltally::Queue queue(program.queue());
  const auto pairs =
      add_into_bins(program, queue, {0, 0, 1, 1, 2, 2, 3, 3, 4, 4}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 5);

  // Every 3x3 window of two 5x4 images, weighing its left column. cltally::col2im does this with no indices.
  std::vector<int> index;
  std::vector<float> weights;
  for (int window = 0; window < 12; ++window) {
    const int corner = 20 * (window / 6) + 4 * (window % 6 / 2) + window % 2;
    for (int cell = 0; cell < 9; ++cell) {
      index.push_back(corner + 4 * (cell / 3) + cell % 3);
      weights.push_back(cell % 3 == 0 ? 1 : 0);
    }
  }
  const auto images = add_into_bins(program, queue, index, weights, 40);

  return pairs == std::vector<float>{1, 5, 9, 13, 17} &&
         images == std::vector<float>{1, 1, 0, 0, 2, 2, 0, 0, 3, 3, 0, 0, 2, 2, 0, 0, 1, 1, 0, 0,
                                      1, 1, 0, 0, 2, 2, 0, 0, 3, 3, 0, 0, 2, 2, 0, 0, 1, 1, 0, 0};
}

}  // namespace

int main() { return run_example(count_pairs_and_windows); }
