#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "qlearn/random.hpp"
#include "qlearn/world.hpp"

namespace qlearn::worlds {

struct Paid {
  double reward;
  bool terminated;
};

/// One episode's whole state, as plain data, with the rules that move it.
template <class T>
concept Dynamics = Plain<T> && requires(T episode, Random random, Observations seen) {
  episode.reset(random);
  { episode.step(Action{}, random) } -> std::same_as<Paid>;
  std::as_const(episode).observe(0, seen);
};

template <Dynamics Episode>
class Simulated final : public World {
 public:
  Simulated(int lanes, std::uint64_t seed) : episodes_(lanes), random_(seed) {}

  void reset(int lane, Observations& observations) override {
    episodes_[lane].reset(random_);
    episodes_[lane].observe(lane, observations);
  }

  void step(std::span<const Action> actions, Outcomes& outcomes) override {
    for (int lane = 0; lane < std::ssize(actions); ++lane) {
      const Paid paid = episodes_[lane].step(actions[lane], random_);
      episodes_[lane].observe(lane, outcomes.next);
      outcomes.rewards[lane] = static_cast<float>(paid.reward);
      outcomes.ends[lane] = end_of(paid.terminated, false);
    }
  }

  bool keep(Archive& archive) override {
    archive("episodes", episodes_);
    archive("random", random_);
    return true;
  }

 private:
  std::vector<Episode> episodes_;
  Random random_;
};

/// The task whose worlds run `Episode`.
template <Dynamics Episode>
WorldSpec simulate(std::string name, Spaces spaces, const Traits& traits) {
  return {std::move(name), std::move(spaces), traits, [](int lanes, std::uint64_t seed) {
            return std::make_unique<Simulated<Episode>>(lanes, seed);
          }};
}

}  // namespace qlearn::worlds
