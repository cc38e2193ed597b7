// A loop of your own, as in a game: four robots share one network, and learn to dock at 0.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include <qlearn/qlearn.hpp>

int main() {
  constexpr int robots = 4;
  qlearn::Agent agent(qlearn::Spaces::vector(1, 2), {.gamma = 0.9, .train_every = 0});
  qlearn::Random random;
  std::array<float, robots> places{-1, -0.5, 0.5, 1};

  for (int frame = 0; frame < 2000; ++frame) {
    for (int robot = 0; robot < robots; ++robot) {
      const std::array from{places[robot]};
      const qlearn::Action action = agent.explore(from, {}, robot);
      const std::array next{std::clamp(from[0] + (action == 1 ? 0.1F : -0.1F), -1.0F, 1.0F)};
      const bool docked = std::abs(next[0]) < 0.1F;
      agent.observe({from, action, docked ? 1.0 : 0.0, next, docked}, robot);
      places[robot] = docked ? static_cast<float>(random.uniform(-1, 1)) : next[0];
    }
    agent.learn(1);  // As much as the frame has time for.
  }

  for (const float place : {-0.5F, 0.5F}) {
    std::printf("at %+.1f: %s\n", place, agent.act(std::array{place}) == 1 ? "right" : "left");
  }
}
