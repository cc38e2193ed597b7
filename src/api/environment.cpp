#include "qlearn/environment.hpp"

#include <utility>
#include <vector>

#include "api/checked_world.hpp"
#include "core/fail.hpp"

namespace qlearn {
namespace {

using Make = std::function<std::unique_ptr<Environment>()>;

std::unique_ptr<Environment> make_one(const Make& make) {
  auto environment = make ? make() : nullptr;
  if (!environment) refuse("make_world needs a function that returns a new Environment");
  return environment;
}

/// One environment for each lane.
class Environments final : public World {
 public:
  Environments(const Make& make, int lanes, std::uint64_t seed) : random_(seed) {
    for (int lane = 0; lane < lanes; ++lane) environments_.push_back(make_one(make));
  }

  void reset(int lane, Observations& observations) override {
    environments_[lane]->reset(random_);
    look(lane, observations);
  }

  void step(std::span<const Action> actions, Outcomes& outcomes) override {
    for (int lane = 0; lane < std::ssize(actions); ++lane) {
      const Step step = environments_[lane]->step(actions[lane], random_);
      outcomes.rewards[lane] = static_cast<float>(step.reward);
      outcomes.ends[lane] = end_of(step.terminated, step.truncated);
      look(lane, outcomes.next);
    }
  }

  bool keep(Archive& archive) override {
    for (std::size_t lane = 0; lane < environments_.size(); ++lane) {
      Keeper keeper{*environments_[lane]};
      archive.part(fmt::format("environment{}", lane), keeper);
      if (!keeper.has_kept) return false;
    }
    archive("random", random_);
    return true;
  }

 private:
  struct Keeper {
    void keep(Archive& archive) { has_kept = environment.keep(archive); }

    Environment& environment;
    bool has_kept = false;
  };

  /// Checks only what copying would lose or overrun.
  void look(int lane, Observations& observations) const {
    const Observation observation = environments_[lane]->observation();
    const Mask allowed = environments_[lane]->allowed();
    if (std::ssize(observation.values) != observations.size) {
      refuse("the observation has {} numbers, but the spaces say {}", observation.values.size(),
             observations.size);
    }
    if (observation.pixels.size() != observations.image_bytes) {
      refuse("the observation has {} bytes, but the spaces say {}", observation.pixels.size(),
             observations.image_bytes);
    }
    if (allowed.words() != nullptr && observations.mask_words == 0) {
      refuse("the environment gives a mask of actions, so its spaces must set masked");
    }
    observations.set(lane, observation, allowed);
  }

  std::vector<std::unique_ptr<Environment>> environments_;
  Random random_;
};

}  // namespace

WorldSpec make_world(std::string name, Make make) {
  const auto sample = make_one(make);
  return api::checked({std::move(name), sample->spaces(), sample->traits(),
                       [make = std::move(make)](int lanes, std::uint64_t seed) {
                         return std::make_unique<Environments>(make, lanes, seed);
                       }});
}

}  // namespace qlearn
