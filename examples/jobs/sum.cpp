// Sums what your own kernel wrote. There is no work-group size to get right, and no temporary to share.
#include <cltally/sum.hpp>

#include "existing_program.hpp"
#include "run_example.hpp"

namespace {

constexpr std::size_t size = 1024;
constexpr const char* source = R"(
kernel void count_up(global long* values) { values[get_global_id(0)] = get_global_id(0) + 1; })";

bool sum_own_buffer() {
  ExistingProgram program;
  cl_mem values = program.buffer(std::vector<cl_long>(size));
  program.launch(program.build(source, "count_up"), size, 64, values);

  // Borrow the queue once, and keep it: it holds the compiled kernels. As it is in order, the sum follows
  // the kernel with no event and no wait.
  const cltally::Queue queue(program.queue());
  const std::int64_t total = cltally::sum(queue, cltally::Array<std::int64_t>(queue, values, size)).get();

  std::printf("1 + 2 + ... + %zu = %lld\n", size, static_cast<long long>(total));
  return total == 524'800;
}

}  // namespace

int main() { return run_example(sum_own_buffer); }
