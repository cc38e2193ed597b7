#include "worlds/model_world.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <optional>

#include "qlearn/random.hpp"
#include "worlds/sampler.hpp"

namespace qlearn::worlds {
namespace {

class ModelWorld final : public World {
 public:
  ModelWorld(std::shared_ptr<const Sampler> sampler, int actions, int lanes, std::uint64_t seed)
      : sampler_(std::move(sampler)), actions_(actions), states_(lanes), random_(seed) {}

  void reset(int lane, Observations& observations) override {
    const auto& starts = sampler_->starts;
    const std::uint32_t state = draw(starts.data(), starts.size(), random_.bits());
    observations.states[lane] = states_[lane] = state;
    std::visit([&](const auto& patterns) { write_mask(patterns.data(), lane, observations); },
               sampler_->patterns);
  }

  void step(std::span<const Action> actions, Outcomes& outcomes) override {
    std::visit([&](const auto& patterns) { step_by(patterns.data(), actions, outcomes); },
               sampler_->patterns);
  }

  bool keep(Archive& archive) override {
    archive("states", states_);
    archive("random", random_);
    return true;
  }

 private:
  void step_by(const auto* pattern_of, std::span<const Action> actions, Outcomes& outcomes) {
    const Sampler::Step* steps = sampler_->steps.data();
    const std::uint64_t width = sampler_->width;
    if (width == 1) {
      advance<4>(pattern_of, actions, outcomes,
                 [=](std::size_t pair, std::uint64_t) -> auto& { return steps[pair]; });
    } else if (width > 1) {
      // A pick takes the top few bits, and leaves the rest as good as new for the next lane.
      advance<4>(pattern_of, actions, outcomes,
                 [=](std::size_t pair, std::uint64_t& bits) -> auto& {
                   const std::uint64_t scaled = (bits >> 4U) * width;  // A width is below 16.
                   bits = scaled << 4U;
                   return steps[pair * width + (scaled >> 60U)];
                 });
    } else {
      const std::uint32_t* first = sampler_->first.data();
      const auto* columns = sampler_->columns.data();
      advance<1>(pattern_of, actions, outcomes, [=](std::size_t pair, std::uint64_t bits) -> auto& {
        return draw(columns + first[pair], first[pair + 1] - first[pair], bits);
      });
    }
    write_masks(pattern_of, outcomes.next);
  }

  /// Everything is copied to locals first, or each store would force the compiler to load it again.
  template <std::size_t lanes_per_draw, class Pick>
  void advance(const auto* pattern_of, std::span<const Action> actions, Outcomes& outcomes,
               Pick pick) {
    static_assert(End::none == End{0} && End::terminated == End{1});
    const std::uint32_t stride = actions_;
    std::uint32_t* states = states_.data();
    State* next = outcomes.next.states.data();
    float* rewards = outcomes.rewards.data();
    End* ends = outcomes.ends.data();
    Random random = random_;
    const auto move = [&](std::size_t lane, std::uint64_t& bits) {
      const std::uint32_t state = states[lane];
      const Sampler::Step& step = pick(pattern_of[state] * stride + actions[lane], bits);
      const std::int32_t move_and_end = step.move_and_end;
      next[lane] = states[lane] = state + (move_and_end >> 1);
      rewards[lane] = step.reward;
      ends[lane] = static_cast<End>(move_and_end & 1);
    };
    std::size_t lane = 0;
    for (; lane + lanes_per_draw <= actions.size(); lane += lanes_per_draw) {
      std::uint64_t bits = random.bits();
      for (std::size_t i = 0; i < lanes_per_draw; ++i) move(lane + i, bits);
    }
    for (std::uint64_t bits = random.bits(); lane < actions.size(); ++lane) move(lane, bits);
    random_ = random;
  }

  void write_mask(const auto* pattern_of, std::size_t lane, Observations& observations) const {
    const std::size_t words = observations.mask_words;
    const Mask::Word* from = &sampler_->allowed[pattern_of[states_[lane]] * words];
    if (words == 1) {
      observations.allowed[lane] = *from;
    } else {
      std::copy_n(from, words, observations.allowed.data() + lane * words);
    }
  }

  void write_masks(const auto* pattern_of, Observations& observations) const {
    if (observations.mask_words == 1) {
      const Mask::Word* allowed = sampler_->allowed.data();
      std::ranges::transform(states_, observations.allowed.data(),
                             [=](std::uint32_t state) { return allowed[pattern_of[state]]; });
    } else if (observations.mask_words > 1) {
      for (std::size_t lane = 0; lane < states_.size(); ++lane)
        write_mask(pattern_of, lane, observations);
    }
  }

  std::shared_ptr<const Sampler> sampler_;
  std::uint32_t actions_;
  AlignedVector<std::uint32_t> states_;
  Random random_;
};

/// Planning opens no world, so the sampler is made only when the first one opens.
struct LazySampler {
  std::once_flag made;
  std::optional<Sampler> sampler;
};

Traits::RewardBounds best_rewards(const Model& model) {
  constexpr double never = -std::numeric_limits<double>::infinity();
  Traits::RewardBounds best{never, never};
  for (const Model::Outcome& outcome : model.outcomes()) {
    double& bound = outcome.terminated ? best.last : best.going_on;
    bound = std::max(bound, outcome.reward);
  }
  return best;
}

}  // namespace

WorldSpec from_model(std::string name, Spaces spaces, Traits traits, Model model) {
  traits.best_reward = best_rewards(model);
  traits.deterministic = true;
  spaces.masked = false;
  for (State state = 0; state < model.states(); ++state) {
    if (model.is_end(state)) continue;
    for (Action action = 0; action < model.actions(); ++action) {
      spaces.masked |= !model.allows(state, action);
      traits.deterministic &= model.outcomes(state, action).size() <= 1;
    }
  }

  WorldSpec spec{.name = std::move(name), .spaces = std::move(spaces), .traits = traits};
  spec.model = std::make_shared<const Model>(std::move(model));
  spec.open = [known = spec.model, lazy = std::make_shared<LazySampler>()](int lanes,
                                                                           std::uint64_t seed) {
    std::call_once(lazy->made, [&] { lazy->sampler.emplace(*known); });
    return std::make_unique<ModelWorld>(std::shared_ptr<const Sampler>(lazy, &*lazy->sampler),
                                        known->actions(), lanes, seed);
  };
  return spec;
}

}  // namespace qlearn::worlds
