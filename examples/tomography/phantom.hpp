// The object that is scanned, and the scan. It is made of ellipses, so each ray's reading has a closed form
// that owes nothing to the kernel.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

/// The image has side x side cells. Each view has that many parallel rays, one cell apart.
constexpr int side = 128;
constexpr int views = 180;
constexpr double centre = (side - 1) / 2.0;

/// In cells from the image's centre. Where ellipses overlap, their densities add.
struct Ellipse {
  double x, y, half_width, half_height, tilt, density;
};

constexpr std::array<Ellipse, 8> ellipses = {{{0, 0, 48, 58, 0, 1},
                                              {0, 1, 43, 53, 0, -0.7},
                                              {-17, -8, 9, 21, 0.3, -0.3},
                                              {16, -10, 7, 16, -0.35, -0.3},
                                              {0, 24, 18, 9, 0, 0.3},
                                              {-10, 42, 3, 3, 0, 0.5},
                                              {0, 44, 2, 2, 0, 0.5},
                                              {4, -36, 10, 4, 0.2, 0.15}}};

/// Each cell's mean density, from 4x4 samples.
inline std::vector<float> draw_phantom() {
  constexpr int fine_side = 4 * side;
  std::vector<float> image(side * side);
  for (int row = 0; row < fine_side; ++row) {
    for (int column = 0; column < fine_side; ++column) {
      for (const Ellipse& ellipse : ellipses) {
        const double x = (column - 1.5) / 4 - centre - ellipse.x;
        const double y = (row - 1.5) / 4 - centre - ellipse.y;
        const double u = (x * std::cos(ellipse.tilt) + y * std::sin(ellipse.tilt)) / ellipse.half_width;
        const double v = (y * std::cos(ellipse.tilt) - x * std::sin(ellipse.tilt)) / ellipse.half_height;
        if (u * u + v * v < 1) image[row / 4 * side + column / 4] += static_cast<float>(ellipse.density / 16);
      }
    }
  }
  return image;
}

/// The density along each ray, view after view. Ray r at angle a is the line x cos a + y sin a = r - centre.
inline std::vector<float> scan_phantom() {
  std::vector<float> readings;
  for (int view = 0; view < views; ++view) {
    const double angle = std::numbers::pi * view / views;
    for (int ray = 0; ray < side; ++ray) {
      double reading = 0;
      for (const Ellipse& ellipse : ellipses) {
        const double reach = std::hypot(ellipse.half_width * std::cos(angle - ellipse.tilt),
                                        ellipse.half_height * std::sin(angle - ellipse.tilt));
        const double miss =
            (ray - centre - ellipse.x * std::cos(angle) - ellipse.y * std::sin(angle)) / reach;
        const double widest = 2 * ellipse.half_width * ellipse.half_height / reach;
        if (std::abs(miss) < 1) reading += ellipse.density * widest * std::sqrt(1 - miss * miss);
      }
      readings.push_back(static_cast<float>(reading));
    }
  }
  return readings;
}
