// A world of your own: a machine that earns less as it wears, and can be overhauled at a cost.
#include <cstdio>

#include <qlearn/qlearn.hpp>

class Machine final : public qlearn::Environment {
 public:
  static constexpr int worn_out = 4;
  static constexpr qlearn::Action overhaul = 1;

  qlearn::Spaces spaces() const override { return qlearn::Spaces::finite(worn_out + 1, 2); }
  qlearn::Traits traits() const override { return {.gamma = 0.9, .time_limit = 50}; }

  void reset(qlearn::Random& /*random*/) override { wear_ = 0; }

  qlearn::Step step(qlearn::Action action, qlearn::Random& random) override {
    if (action == overhaul) {
      wear_ = 0;
      return {.reward = -8};
    }
    const double earned = 10 - 3 * wear_;
    if (wear_ < worn_out && random.uniform() < 0.3) ++wear_;
    return {.reward = earned};
  }

  qlearn::Observation observation() const override { return wear_; }

 private:
  int wear_ = 0;
};

int main() {
  const auto world = qlearn::make_world("machine", [] { return std::make_unique<Machine>(); });
  const qlearn::Run run = qlearn::train(world, {.steps = 100'000});
  for (int wear = 0; wear <= Machine::worn_out; ++wear) {
    const bool overhauls = run.policy->act(wear) == Machine::overhaul;
    std::printf("wear %d: %s\n", wear, overhauls ? "overhaul" : "work");
  }
}
