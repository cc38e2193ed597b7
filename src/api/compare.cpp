#include "api/compare.hpp"

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/statistics.hpp"
#include "core/streams.hpp"
#include "qlearn/verbs.hpp"
#include "run/warnings.hpp"

namespace qlearn::api {

Comparison compare(const Policy& own, const Policy& other, WorldSpec world,
                   const Settings& settings, const std::function<void()>& poll) {
  if (world.fixed_lanes > 1)
    refuse("a comparison plays one episode at a time. Give it one environment, not a vector");
  // A rule may have a memory or toss coins, so meeting a state twice does not prove a loop.
  world.traits.deterministic = false;
  const Settings chosen = with_defaults(settings);

  Score mishaps;
  Mean own_returns, other_returns, lead;
  Comparison result;
  for (std::int64_t episode = 0; episode < *chosen.eval_episodes; ++episode) {
    const auto seed = stream_seed(*chosen.seed, Stream::final_evaluation, episode) >> 1U;
    const Settings once{.seed = static_cast<std::int64_t>(seed),
                        .max_episode_steps = chosen.max_episode_steps,
                        .eval_episodes = 1};
    const auto play = [&](const Policy& policy, Mean& returns) {
      const Score score = evaluate(policy, world, once, poll);
      ++mishaps.episodes;
      mishaps.cut += score.cut;
      mishaps.guessed += score.guessed;
      mishaps.unseen += score.unseen;
      returns.add(score.mean);
      return score.mean;
    };
    result.own.push_back(play(own, own_returns));
    result.other.push_back(play(other, other_returns));
    lead.add(result.own.back() - result.other.back());
  }

  const double margin = student_t_95(lead.count()) * lead.standard_error();
  result.own_mean = own_returns.value();
  result.other_mean = other_returns.value();
  result.lead = {lead.value() - margin, lead.value() + margin};
  result.warnings = run::doubts_about(mishaps);
  return result;
}

}  // namespace qlearn::api
