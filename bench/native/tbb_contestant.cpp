// Native loops on oneTBB's threads.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_scan.h>
#include <oneapi/tbb/version.h>

#include "host_loops.hpp"

namespace bench {
namespace {

struct Tbb {
  using Range = tbb::blocked_range<std::uint64_t>;
  static constexpr std::size_t grain = 1024;

  static std::string describe() { return std::string("version=") + TBB_runtime_version(); }

  /// parallel_reduce would make new bins for each stolen range.
  template <class Total, class Add, class Join>
  static Total reduce(std::uint64_t size, Total zero, Add add, Join join) {
    tbb::enumerable_thread_specific<Total> totals(zero);
    tbb::parallel_for(Range(0, size, grain),
                      [&](const Range& range) { add(range.begin(), range.end(), totals.local()); });
    for (const Total& total : totals) join(zero, total);
    return zero;
  }

  template <class Total, class TotalOf, class Write>
  static Total scan(std::uint64_t size, TotalOf total_of, Write write) {
    const auto pass = [&](const Range& range, Total before, bool is_final) -> Total {
      return is_final ? write(range.begin(), range.end(), before)
                      : before + total_of(range.begin(), range.end());
    };
    return tbb::parallel_scan(Range(0, size, grain), Total{}, pass, std::plus<Total>());
  }
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& /*device*/, const std::string& /*path*/) {
  return std::make_unique<HostLoops<Tbb>>();
}

}  // namespace bench
