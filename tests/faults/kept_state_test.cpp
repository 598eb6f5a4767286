// Objects that carry results from call to call: a failure must not spoil what they hold.
#include <cstring>

#include "injection.hpp"
#include "support/user_kernel.hpp"

namespace cltally::test {
namespace {

const char* const source = R"(
kernel void append_ids(global uint* ids, global cltally_list* list) {
  local cltally_space space;
  ulong slot;
  if (cltally_append(list, true, &slot, &space)) ids[slot] = get_global_id(0);
}

kernel void add_terms(global const int* index, global const float* terms, global cltally_bins* bins) {
  cltally_add_float(bins, index[get_global_id(0)], terms[get_global_id(0)]);
})";

constexpr std::uint64_t bins = 7;
/// Under the tiny tuning, the rest of the terms make two chunks.
constexpr std::uint64_t head = 99;

/// Through staging buffers, even on a CPU.
HostInput fetched(const HostArray& values) {
  const auto read = [&values](std::uint64_t first, std::uint64_t count, void* destination) {
    std::memcpy(destination, values.data() + first * values.type().size(), count * values.type().size());
  };
  return {values.type(), read, values.size()};
}

class KeptState : public ::testing::Test {
 protected:
  /// Runs a step with a failure in store. If it fails, it is run again.
  using Step = std::function<void(const std::function<void()>&)>;

  void survives(const std::function<void(const Step&)>& job) const {
    job([](const auto& step) { step(); });
    on.trim();
    for (const bool cancels : {false, true}) {
      for_each_failure([&](std::uint64_t skipped) {
        bool failed = false;
        job([&](const auto& step) {
          bool is_done = false;
          cancels ? driver::cancel_command(skipped) : driver::refuse_call(skipped);
          failed = meets_failure([&] {
            step();
            is_done = true;
          });
          if (!is_done) step();
        });
        // A call whose result could not be read keeps its record until then.
        on.finish();
        on.trim();
        return failed;
      });
    }
  }

  const Queue on = new_queue(QueueKind::own);
  const HostArray terms = sample(f32, 1200, Spread::wide);
  const HostArray index = sample_indices(i32, terms.size(), bins);
  const HostArray later_terms = terms.slice(head, terms.size() - head);
  const HostArray later_index = index.slice(head, terms.size() - head);
  const HostArray totals = exact_bincount(index, terms, HostArray(f32, bins));
};

TEST_F(KeptState, ASumAndItsMerger) {
  const HostArray expected = exact_sum(terms);
  for (const bool merges : {false, true}) {
    survives([&](const Step& step) {
      SumAccumulator total(on, f32);
      SumAccumulator other(on, f32);
      total.add(upload(terms.slice(0, head), on));
      if (merges) other.add(upload(later_terms, on));
      step([&] { merges ? total.merge(other) : total.add(fetched(later_terms)); });
      EXPECT_EQ(total.size(), terms.size());
      EXPECT_TRUE(same(HostArray(total.result()), expected));
    });
  }
}

TEST_F(KeptState, AnExtreme) {
  survives([&](const Step& step) {
    ExtremeAccumulator highest(on, f32, Extreme::argmax);
    highest.add(upload(terms.slice(0, head), on));
    step([&] { highest.add(fetched(later_terms)); });
    EXPECT_EQ(highest.size(), terms.size());
    EXPECT_EQ(highest.result().value().position, position_of(End::high, terms));
  });
}

TEST_F(KeptState, ABincount) {
  survives([&](const Step& step) {
    BincountAccumulator sums(on, bins, {.weights = f32});
    sums.add(upload(index.slice(0, head), on), upload(terms.slice(0, head), on));
    step([&] { sums.add(fetched(later_index), fetched(later_terms)); });
    EXPECT_TRUE(same(sums.result(), totals));
  });
}

TEST_F(KeptState, AScansCarry) {
  const HostArray expected = exact_scan(terms).slice(head, later_terms.size());
  survives([&](const Step& step) {
    ScanAccumulator scanner(on, f32);
    scanner.add(upload(terms.slice(0, head), on));
    HostArray prefixes(f32, later_terms.size());
    step([&] { scanner.add_into(fetched(later_terms), {f32, prefixes.data(), prefixes.size()}); });
    EXPECT_TRUE(same(prefixes, expected));
  });
}

TEST_F(KeptState, AListThatGrows) {
  const UserProgram program(on, source);
  survives([&](const Step& step) {
    AppendList list(on, {u32}, 5);
    const auto launch = [&] {
      try {
        program.launch("append_ids", 3, {10}, list.column(0), list.counter());
      } catch (const std::runtime_error& error) {
        throw DeviceError(error.what());
      }
    };
    std::vector<std::uint32_t> ids;
    step([&] { ids = list.run(launch, {.grow = true}).kept<std::uint32_t>().to_vector(); });
    std::ranges::sort(ids);
    ASSERT_EQ(ids.size(), 30U);
    for (std::uint32_t k = 0; k < ids.size(); ++k) EXPECT_EQ(ids[k], k);
  });
}

TEST_F(KeptState, BinsThatAUsersKernelAddsTo) {
  const UserProgram program(on, source);
  survives([&](const Step& step) {
    const ExactBins sums(on, bins);
    const AnyArray index_array = upload(index, on);
    const AnyArray term_array = upload(terms, on);
    program.launch("add_terms", terms.size() / 10, {10}, index_array, term_array, sums.native());
    step([&] {
      EXPECT_TRUE(same(sums.round(), totals));
      EXPECT_TRUE(same(ExactBins(on, bins).round(), HostArray(f32, bins)));
    });
  });
}

}  // namespace
}  // namespace cltally::test
