// Seeded inputs that are hard in different ways, and the sizes and types to try them at.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/host_array.hpp"

namespace cltally::test {

/// How magnitudes vary. Of the first seven, integers are small if narrow, the largest if saturated, and
/// otherwise any bits. Random bits almost never carry or tie exactly, so the rest are made to; their
/// integers stay below 2^35, and an even seed turns their signs.
enum class Spread : std::uint8_t {
  narrow,       ///< A few binades around 1.
  wide,         ///< More binades than one machine word holds.
  full,         ///< Subnormals up to just short of overflowing sums.
  outliers,     ///< Narrow, with rare values of any size that a sample would miss.
  growing,      ///< The exponent climbs with the position.
  saturated,    ///< One value with every bit set, so that every carry happens.
  cancelling,   ///< A third of any size, then their negatives, then a third near the subnormals.
  limb_edges,   ///< One or two bits beside 2^0 or, as the seed chooses, another multiple of 32 places.
  sparse,       ///< 4 to 32 halves and their like among zeros.
  sparse_wide,  ///< The same, at limb edges that lie far apart.
  vanishing,    ///< Stretches of values, each followed by its negatives, so that the sum returns to 0.
  ties,         ///< 1 and -1 in turn among half-steps, so that many sums lie midway between two floats.
  near_ties,    ///< The same, with tiny values that come and go.
};
inline constexpr std::array carrying_spreads{Spread::limb_edges, Spread::sparse, Spread::sparse_wide,
                                             Spread::vanishing,  Spread::ties,   Spread::near_ties};
inline constexpr std::array spreads{
    Spread::narrow,    Spread::wide,       Spread::full,       Spread::outliers, Spread::growing,
    Spread::saturated, Spread::cancelling, Spread::limb_edges, Spread::sparse,   Spread::sparse_wide,
    Spread::vanishing, Spread::ties,       Spread::near_ties};

enum class Skew : std::uint8_t { uniform, zipf, sorted, last_bin };
inline constexpr std::array skews{Skew::uniform, Skew::zipf, Skew::sorted, Skew::last_bin};

[[nodiscard]] std::string describe(Spread spread);
[[nodiscard]] std::string describe(Skew skew);

/// Finite values.
[[nodiscard]] HostArray sample(Type type, std::uint64_t size, Spread spread = Spread::narrow,
                               std::uint64_t seed = 1);
/// Indices from `base` to `base + bins - 1`.
[[nodiscard]] HostArray sample_indices(Scalar type, std::uint64_t size, std::uint64_t bins,
                                       Skew skew = Skew::uniform, int base = 0, std::uint64_t seed = 2);

/// Short lists of floats whose sums test one rule each: rounding, overflow, subnormals, NaN, zeros.
[[nodiscard]] std::vector<HostArray> hard_sums(Scalar type);
/// The terms in order, evenly spaced among `size` zeros, so that different work-groups meet them.
[[nodiscard]] HostArray spaced_out(const HostArray& terms, std::uint64_t size);

/// 2^k and 3 * 2^k up to `limit`, each with its neighbours. Tiles and thresholds have such sizes.
[[nodiscard]] std::vector<std::uint64_t> edge_sizes(std::uint64_t limit);

/// Whether CLTALLY_TEST_FULL asks for every type and for larger inputs.
[[nodiscard]] bool full_run();

inline const std::vector<Scalar> integer_types{i8, u8, i16, u16, i32, u32, i64, u64};
/// Adds bfloat16 in a full run. In others, it has only its own tests.
[[nodiscard]] std::vector<Scalar> with_bfloat16(std::vector<Scalar> types);
inline const std::vector<Scalar> float_types = with_bfloat16({f16, f32, f64});
inline const std::vector<Scalar> number_types =
    with_bfloat16({i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64});

/// Each type costs a kernel compilation, so only a full run takes them all.
[[nodiscard]] std::vector<Scalar> some_of(const std::vector<Scalar>& all, const std::vector<Scalar>& usual);

struct Conversion {
  Scalar terms;
  Scalar total;
};

/// `usual`, or in a full run every pair but floats into integers.
[[nodiscard]] std::vector<Conversion> conversions(const std::vector<Conversion>& usual);
[[nodiscard]] std::string describe(Conversion conversion);

}  // namespace cltally::test
