#include "api/checked_world.hpp"

#include <cmath>
#include <utility>

#include <fmt/ranges.h>

#include "core/fail.hpp"

namespace qlearn::api {
namespace {

std::string describe(const Spaces& spaces, Observation observation) {
  if (spaces.kind == Spaces::Kind::image) return "[an image]";
  if (spaces.size == 0) return spaces.state_label(observation.state);
  constexpr int shown = 8;
  return fmt::format("[{}{}]",
                     fmt::join(observation.values.first(std::min(spaces.size, shown)), ", "),
                     spaces.size > shown ? ", ..." : "");
}

class CheckedWorld final : public World {
 public:
  CheckedWorld(std::unique_ptr<World> inner, std::shared_ptr<const Spaces> spaces)
      : inner_(std::move(inner)), spaces_(std::move(spaces)) {}

  void reset(int lane, Observations& observations) override {
    inner_->reset(lane, observations);
    check_choice(*spaces_, observations[lane], observations.mask(lane));
  }

  void step(std::span<const Action> actions, Outcomes& outcomes) override {
    inner_->step(actions, outcomes);
    for (int lane = 0; lane < std::ssize(actions); ++lane) {
      check_outcome(*spaces_, outcomes.rewards[lane], outcomes.next[lane], outcomes.next.mask(lane),
                    outcomes.ends[lane]);
    }
  }

  bool restarts_by_stepping() const override { return inner_->restarts_by_stepping(); }
  bool keep(Archive& archive) override { return inner_->keep(archive); }

 private:
  std::unique_ptr<World> inner_;
  std::shared_ptr<const Spaces> spaces_;
};

}  // namespace

void check_choice(const Spaces& spaces, Observation observation, Mask allowed) {
  spaces.check(observation);
  for (Action action = 0; action < spaces.actions; ++action) {
    if (allowed.allows(action)) return;
  }
  refuse(
      "no action is allowed in state {}, which is not an end. Allow one, or terminate the episode "
      "there",
      describe(spaces, observation));
}

void check_outcome(const Spaces& spaces, double reward, Observation next, Mask allowed, End end) {
  if (end == End::terminated) {
    spaces.check(next);
  } else {
    check_choice(spaces, next, allowed);
  }
  if (!std::isfinite(static_cast<float>(reward))) {
    refuse("the reward for entering state {} is {}; it must be finite as a 32-bit float",
           describe(spaces, next), std::isnan(reward) ? "NaN" : fmt::to_string(reward));
  }
}

WorldSpec checked(WorldSpec world) {
  world.spaces.check();
  world.open = [open = std::move(world.open), spaces = std::make_shared<const Spaces>(
                                                  world.spaces)](int lanes, std::uint64_t seed) {
    return std::make_unique<CheckedWorld>(open(lanes, seed), spaces);
  };
  return world;
}

}  // namespace qlearn::api
