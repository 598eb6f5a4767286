// Azimuthal integration: turns frames of diffraction rings into intensity against radius, with its error.
// Hot pixels would spoil a ring's mean, so those far from it are clipped, and the mean is taken again.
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
constexpr int beam_stop = 8;
constexpr float background = 5;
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

/// Photon counts: a flat background, one bright ring, and some hot pixels.
std::vector<float> expose(int bright_ring, std::mt19937& random) {
  std::vector<float> frame(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel) {
    const double radius = radius_of(pixel);
    const double intensity = background + 200 * std::exp(-std::pow(radius - (bright_ring + 0.5), 2) / 4);
    frame[pixel] = static_cast<float>(std::poisson_distribution(intensity / correction_at(radius))(random));
  }
  for (int pixel = 0; pixel < pixels; pixel += 1009) frame[pixel] = 60'000;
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
    geometry.ring.push_back(radius < beam_stop ? -1 : static_cast<int>(radius));
    geometry.correction.push_back(correction_at(radius));
  }
  return geometry;
}

struct Profile {
  std::vector<float> mean;
  /// The standard error of the mean.
  std::vector<float> error;
};

/// Each round leaves out the pixels that lie over three standard deviations from their ring's mean.
Profile integrate(const cltally::Queue& queue, const cltally::Array<int>& ring,
                  const cltally::AnyInput& intensity) {
  const cltally::ScatterOptions options = {
      .bins = rings, .out_of_range = cltally::OutOfRange::drop, .ddof = 1};
  cltally::Moments found = cltally::scatter_moments(queue, ring, intensity, options);
  for (int round = 0; round < 2; ++round) {
    const cltally::Expression is_near(
        "ring[i] >= 0 && ring[i] < rings && fabs(x - mean[ring[i]]) <= 3 * deviation[ring[i]]",
        {{"ring", ring}, {"rings", rings}, {"mean", found.mean}, {"deviation", found.deviation}});
    found = cltally::scatter_moments(queue, ring, cltally::filter(intensity, is_near), options);
  }
  const auto counts = found.count.to_vector();
  Profile profile = {cltally::Array<float>(found.mean).to_vector(),
                     cltally::Array<float>(found.deviation).to_vector()};
  for (int r = 0; r < rings; ++r) profile.error[r] /= std::sqrt(static_cast<float>(counts[r]));
  return profile;
}

bool integrate_frames() {
  const cltally::Queue queue;
  const Geometry geometry = survey_detector();
  const auto ring = cltally::to_device(queue, geometry.ring);
  const auto correction = cltally::to_device(queue, geometry.correction);

  std::mt19937 random(1);
  bool all_right = true;
  for (const int bright_ring : {60, 120, 180}) {
    const auto frame = cltally::to_device(queue, expose(bright_ring, random));
    const Profile profile = integrate(
        queue, ring, cltally::zip<float>({{"photons", frame}, {"factor", correction}}, "photons * factor"));

    // The check: the peak is where it was put, and away from it every ring agrees with the background.
    const auto peak = static_cast<int>(
        std::max_element(profile.mean.begin() + beam_stop, profile.mean.end()) - profile.mean.begin());
    bool right = peak == bright_ring;
    for (int r = beam_stop; r < rings; ++r) {
      if (std::abs(r - peak) > 8)
        right = right && std::abs(profile.mean[r] - background) < 6 * profile.error[r];
    }
    std::printf("peak of %.1f +- %.1f photons a pixel at radius %d: %s\n", profile.mean[peak],
                profile.error[peak], peak, right ? "the other rings show only the background" : "WRONG");
    all_right = all_right && right;
  }
  return all_right;
}

}  // namespace

int main() { return run_example(integrate_frames); }
