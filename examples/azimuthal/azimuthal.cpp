// Azimuthal integration: turns frames of diffraction rings into intensity against radius.
// The detector's geometry is the same for every frame, so it goes into a plan once.
#include <algorithm>
#include <cltally/cltally.hpp>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "run_example.hpp"

namespace {

constexpr int side = 512;
constexpr int pixels = side * side;
/// Each is one pixel wide. The corners lie beyond the last.
constexpr int rings = 240;
constexpr double beam_x = 250.3;
constexpr double beam_y = 261.8;
constexpr double sample_distance = 600;

double radius_of(int pixel) {
  const int row = pixel / side;
  return std::hypot(pixel % side - beam_x, row - beam_y);
}

/// A pixel far from the beam sees a smaller solid angle. This factor makes up for that.
float correction_at(double radius) {
  return static_cast<float>(std::pow(std::hypot(radius, sample_distance) / sample_distance, 3));
}

/// Photon counts: a flat background, and one bright ring.
std::vector<float> expose(int bright_ring, std::mt19937& random) {
  std::vector<float> frame(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const double radius = radius_of(pixel);
    const double intensity = 5 + 200 * std::exp(-std::pow(radius - (bright_ring + 0.5), 2) / 4);
    frame[pixel] = static_cast<float>(std::poisson_distribution(intensity / correction_at(radius))(random));
  }
  return frame;
}

struct Geometry {
  /// -1 behind the beam stop.
  std::vector<int> ring;
  std::vector<float> correction;
};

Geometry survey_detector() {
  Geometry geometry;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const double radius = radius_of(pixel);
    geometry.ring.push_back(radius < 8 ? -1 : static_cast<int>(radius));
    geometry.correction.push_back(correction_at(radius));
  }
  return geometry;
}

/// The check. These terms are multiples of 2^-23 with sums far below 2^30, so doubles add them exactly.
std::vector<float> integrate_on_host(const Geometry& geometry, const std::vector<float>& frame) {
  std::vector<double> totals(rings);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const int ring = geometry.ring[pixel];
    const float term = geometry.correction[pixel] * frame[pixel];
    if (ring >= 0 && ring < rings) totals[ring] += term;
  }
  return {totals.begin(), totals.end()};
}

bool integrate_frames() {
  const cltally::Queue queue;
  const Geometry geometry = survey_detector();
  const auto ring = cltally::to_device(queue, geometry.ring);
  constexpr auto drop = cltally::OutOfRange::drop;
  const auto ring_sizes = cltally::bincount(queue, ring, {.bins = rings, .out_of_range = drop}).to_vector();
  const cltally::Plan plan(
      queue, ring,
      {.bins = rings, .coefficients = cltally::to_device(queue, geometry.correction), .out_of_range = drop});

  std::mt19937 random(1);
  bool all_right = true;
  for (const int bright_ring : {60, 120, 180}) {
    const std::vector<float> frame = expose(bright_ring, random);
    const auto totals = cltally::Array<float>(plan(cltally::to_device(queue, frame))).to_vector();

    std::vector<float> profile(rings);
    for (int r = 0; r < rings; ++r) {
      if (ring_sizes[r] > 0) profile[r] = totals[r] / static_cast<float>(ring_sizes[r]);
    }
    const auto peak = static_cast<int>(std::ranges::max_element(profile) - profile.begin());
    const bool right = peak == bright_ring && totals == integrate_on_host(geometry, frame);
    std::printf("peak of %.1f photons a pixel at radius %d: %s\n", profile[peak], peak,
                right ? "every ring matches the host's exact sum" : "WRONG");
    all_right = all_right && right;
  }
  return all_right;
}

}  // namespace

int main() { return run_example(integrate_frames); }
