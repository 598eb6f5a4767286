// Replaces your buffer of doubles by its running sums, each the true sum rounded once.
#include <cltally/scan.hpp>
#include <cmath>

#include "existing_program.hpp"
#include "run_example.hpp"

namespace {

constexpr std::size_t size = 1000;

/// The check. Each step is a whole number of 2^-59, so its two halves add up exactly in doubles.
std::vector<double> scan_on_host(std::vector<double> steps) {
  double coarse = 0;
  double fine = 0;
  for (double& step : steps) {
    const double rest = std::fmod(step, 0x1p-24);
    coarse += step - rest;
    fine += rest;
    step = coarse + fine;
  }
  return steps;
}

bool scan_own_buffer() {
  std::vector<double> steps(size, 10);
  for (std::size_t i = 0; i + 1 < size; ++i) steps[i] = static_cast<double>(i) * (10.0 / (size - 1));
  ExistingProgram program;
  cl_mem buffer = program.buffer(steps);

  const cltally::Queue queue(program.queue());
  const cltally::Array<double> values(queue, buffer, size);
  cltally::scan_into(queue, values, values);

  // The call only enqueued its work. Your own read, or your next kernel, comes after it.
  const std::vector<double> sums = program.read<double>(buffer, size);
  std::printf("%.17g, %.17g, %.17g, ..., %.17g\n", sums[0], sums[1], sums[2], sums.back());
  return sums == scan_on_host(steps) && sums.back() == 5000;
}

}  // namespace

int main() { return run_example(scan_own_buffer); }
