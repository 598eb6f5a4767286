// Each OpenCL call and command of each operation fails in turn.
#include "injection.hpp"

#include "operations.hpp"

namespace cltally::test {
namespace {

/// Leaves a bad index in the half of each status record that the next call must clear.
void soil_scratch(const Queue& on) {
  const AnyArray index = upload(counting(i32, 3), on);
  EXPECT_THROW(bincount(on, index, {.bins = 2}).wait(), IndexError);
}

class EachOperation : public ::testing::TestWithParam<std::size_t> {
 protected:
  void SetUp() override {
    soil_scratch(queue());
    ASSERT_TRUE(operation.is_right(operation.run(queue())));
  }

  void survives(const std::function<void(std::uint64_t)>& arm, QueueKind kind, bool is_first_call) const {
    for_each_failure([&](std::uint64_t skipped) {
      const Queue on = new_queue(kind);
      if (!is_first_call) {
        operation.run(on);
        soil_scratch(on);
      }
      const auto job = [&] { EXPECT_TRUE(operation.is_right(operation.run(on))); };
      arm(skipped);
      const bool failed = meets_failure(job);
      job();
      return failed;
    });
  }

  const Operation& operation = operations().at(GetParam());
};

void refuse(std::uint64_t skipped) { driver::refuse_call(skipped); }

TEST_P(EachOperation, SurvivesARefusalInItsFirstCall) { survives(refuse, QueueKind::own, true); }

TEST_P(EachOperation, SurvivesARefusalInALaterCallOutOfOrder) {
  survives(refuse, QueueKind::out_of_order, false);
}

TEST_P(EachOperation, SurvivesACancelledCommand) {
  for (const QueueKind kind : {QueueKind::own, QueueKind::out_of_order}) {
    for (const bool is_first_call : {true, false}) survives(driver::cancel_command, kind, is_first_call);
  }
}

INSTANTIATE_TEST_SUITE_P(Injection, EachOperation, ::testing::Range<std::size_t>(0, operations().size()),
                         [](const auto& each) { return operations().at(each.param).name; });

}  // namespace
}  // namespace cltally::test
