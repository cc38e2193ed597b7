#include <cmath>

#include "qlearn/qlearn.hpp"
#include "support/helpers.hpp"

namespace qlearn {
namespace {

enum class Fault : std::uint8_t { none, nan_reward, far_state, dead_end, numbers, undeclared_mask };

/// Cells 0 to 3. Action 1 goes right, and entering cell 3 pays 100. Cell 0 has no way left.
class Hall final : public Environment {
 public:
  explicit Hall(Fault fault) : fault_(fault) {}

  Spaces spaces() const override {
    Spaces spaces = Spaces::finite(4, 2);
    spaces.masked = fault_ != Fault::undeclared_mask;
    return spaces;
  }
  Traits traits() const override { return {.gamma = 0.9, .time_limit = 20}; }

  void reset(Random& random) override { cell_ = static_cast<int>(random.below(2)); }

  Step step(Action action, Random& /*random*/) override {
    cell_ += action == 1 ? 1 : -1;
    if (has(Fault::nan_reward)) return {NAN};
    return {cell_ == 3 ? 100.0 : 0.0, cell_ == 3};
  }

  Observation observation() const override {
    if (has(Fault::numbers)) return numbers_;
    return has(Fault::far_state) ? 9 : cell_;
  }

  Mask allowed() const override {
    if (cell_ == 3 || has(Fault::dead_end)) return nothing_;
    return cell_ == 0 ? Mask(right_) : Mask();
  }

  bool keep(Archive& archive) override {
    archive("cell", cell_);
    return true;
  }

 private:
  bool has(Fault fault) const { return fault_ == fault && cell_ == 2; }

  Fault fault_;
  int cell_ = 0;
  std::vector<float> numbers_{1, 2};
  ActionSet nothing_{2}, right_{2, {1}};
};

WorldSpec hall(Fault fault = Fault::none) {
  return make_world("hall", [=] { return std::make_unique<Hall>(fault); });
}

std::vector<float> q_of(const qlearn::Run& run, State state) {
  std::vector<float> q(2);
  run.policy->q_values(state, q);
  return q;
}

TEST(Environment, TeachesItsValues) {
  const auto run = train(hall(), {.steps = 5000, .explore = Explore::random, .alpha = 1.0});
  EXPECT_THAT(q_of(run, 0), testing::ElementsAre(-INFINITY, testing::FloatEq(81)));
  EXPECT_THAT(q_of(run, 2), testing::ElementsAre(testing::FloatEq(81), 100));
  EXPECT_EQ(run.result->eval->mean, 100);
}

TEST(Environment, ThatKeepsItsStateResumesExactly) {
  const Scratch scratch;
  const Settings start{.steps = 37, .envs = 3, .out = scratch / "run", .alpha = 0.1};
  train(hall(), start);
  const auto resumed = train(hall(), {.steps = 200, .out = start.out, .resume = true});
  const auto unbroken = train(hall(), {.steps = 200, .envs = 3, .alpha = 0.1});
  for (State state = 0; state < 3; ++state) EXPECT_EQ(q_of(resumed, state), q_of(unbroken, state));
}

TEST(Environment, FaultsAreNamed) {
  const auto training = [](Fault fault) { return [=] { train(hall(fault), {.steps = 1000}); }; };
  EXPECT_THAT(training(Fault::nan_reward), is_refused_with("reward", "state 2", "NaN"));
  EXPECT_THAT(training(Fault::far_state), is_refused_with("state 9", "0 to 3"));
  EXPECT_THAT(training(Fault::dead_end), is_refused_with("no action is allowed in state 2"));
  EXPECT_THAT(training(Fault::numbers), is_refused_with("2 numbers"));
  EXPECT_THAT(training(Fault::undeclared_mask), is_refused_with("masked"));
  EXPECT_THAT([] { make_world("none", [] { return nullptr; }); }, is_refused_with("new"));
}

}  // namespace
}  // namespace qlearn
