// Native loops on OpenMP's threads, with an even share for each.
#include <omp.h>

#include <numeric>

#include "host_loops.hpp"

namespace bench {
namespace {

struct OpenMp {
  static std::string describe() { return "version=" + std::to_string(_OPENMP); }

  template <class Work>
  static void in_shares(std::uint64_t size, std::uint64_t shares, Work work) {
#pragma omp parallel for schedule(static)
    for (std::uint64_t share = 0; share < shares; ++share) {
      work(share, size * share / shares, size * (share + 1) / shares);
    }
  }

  template <class Total, class Add, class Join>
  static Total reduce(std::uint64_t size, Total zero, Add add, Join join) {
    std::vector<Total> totals(omp_get_max_threads());
    in_shares(size, totals.size(), [&](std::uint64_t share, std::uint64_t first, std::uint64_t last) {
      totals[share] = zero;
      add(first, last, totals[share]);
    });
    for (const Total& total : totals) join(zero, total);
    return zero;
  }

  template <class Total, class TotalOf, class Write>
  static Total scan(std::uint64_t size, TotalOf total_of, Write write) {
    const std::uint64_t shares = omp_get_max_threads();
    std::vector<Total> before(shares + 1);
    in_shares(size, shares, [&](std::uint64_t share, std::uint64_t first, std::uint64_t last) {
      before[share + 1] = total_of(first, last);
    });
    std::partial_sum(before.begin(), before.end(), before.begin());
    in_shares(size, shares, [&](std::uint64_t share, std::uint64_t first, std::uint64_t last) {
      write(first, last, before[share]);
    });
    return before.back();
  }
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& /*device*/, const std::string& /*path*/) {
  return std::make_unique<HostLoops<OpenMp>>();
}

}  // namespace bench
