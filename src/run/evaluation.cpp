#include "run/evaluation.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "core/statistics.hpp"
#include "rules/row.hpp"
#include "run/episodes.hpp"

namespace qlearn::run {
namespace {

/// The steps of an episode that were not played, and their rewards.
struct Rest {
  std::int64_t steps = 0;
  double reward = 0;
};

/// Tells when an episode with no time limit will never end. All such episodes count as cut at one
/// great length, so that a policy gains nothing by a loop that is seen early.
class EndlessEpisodes {
 public:
  EndlessEpisodes(const WorldSpec& world, int lanes)
      : applies_(world.traits.time_limit == 0),
        repeats_mean_loops_(world.traits.deterministic && world.spaces.has_states()),
        longest_(std::clamp<State>(20 * world.spaces.states, 10'000,
                                   repeats_mean_loops_ ? longest_without_repeats : 1'000'000)),
        landmarks_(lanes) {}

  /// A landmark moves up at each power of two, so any loop comes back to one (Brent's method).
  std::optional<Rest> rest_if_endless(int lane, std::int64_t age, const Transitions& step) {
    if (!applies_) return std::nullopt;
    if (age >= (repeats_mean_loops_ ? longest_without_repeats : longest_)) return Rest();
    if (!repeats_mean_loops_) return std::nullopt;

    Landmark& since = landmarks_[lane];
    if (std::has_single_bit(static_cast<std::uint64_t>(age))) since = {step.from.states[lane]};
    ++since.steps;
    since.reward += step.outcomes.rewards[lane];
    if (step.outcomes.next.states[lane] != since.state) return std::nullopt;
    const std::int64_t laps = std::max<std::int64_t>(longest_ - age, 0) / since.steps;
    return Rest{laps * since.steps, static_cast<double>(laps) * since.reward};
  }

 private:
  static constexpr std::int64_t longest_without_repeats = 10'000'000;

  struct Landmark {
    State state = 0;
    std::int64_t steps = 0;
    double reward = 0;
  };

  bool applies_, repeats_mean_loops_;
  std::int64_t longest_;
  std::vector<Landmark> landmarks_;
};

/// What is noted of an episode while it runs.
struct Notes {
  float expected = 0;
  bool guessed = false, unseen = false;
  double earned = 0, discount = 1;
  std::optional<Rest> rest;  ///< If it was cut for being endless.
};

/// Builds a score one episode at a time.
class Tally {
 public:
  std::int64_t episodes() const { return score_.episodes; }

  void add(const Episodes::Finished& episode, const Notes& notes) {
    const Rest rest = notes.rest.value_or(Rest());
    ++score_.episodes;
    returns_.add(episode.total_reward + rest.reward);
    score_.length += static_cast<double>(episode.length + rest.steps);
    score_.value += notes.expected;
    surprises_.add(notes.earned - notes.expected);
    score_.guessed += notes.guessed ? 1 : 0;
    score_.unseen += notes.unseen ? 1 : 0;
    score_.cut += notes.rest ? 1 : 0;
  }

  Score score(bool with_earnings) const {
    Score score = score_;
    const auto count = static_cast<double>(score.episodes);
    score.length /= count;
    score.value /= count;
    score.mean = returns_.value();
    score.standard_error = returns_.standard_error();
    score.low = score.mean - student_t_95(score.episodes) * score.standard_error;
    score.high = score.mean + student_t_95(score.episodes) * score.standard_error;
    if (with_earnings) {
      score.earned = score.value + surprises_.value();
      score.earned_error = surprises_.standard_error();
    }
    return score;
  }

 private:
  Score score_;
  Mean returns_, surprises_;
};

}  // namespace

Score play(const Policy& policy, const WorldSpec& world, std::int64_t episodes, std::uint64_t seed,
           const std::function<void()>& poll, PlayOptions options) {
  // Convolutions are far quicker on several images at once.
  const auto usual_lanes =
      static_cast<int>(std::min<std::int64_t>(episodes, policy.spaces().image ? 10 : 1));
  const int lanes = world.fixed_lanes > 0 ? world.fixed_lanes : usual_lanes;
  Episodes games(world, lanes, seed, world.traits.time_limit);
  EndlessEpisodes endless(world, lanes);
  // Each lane plays a set count. Taking the first to finish would favour short episodes.
  std::vector<std::int64_t> left(lanes, episodes / lanes);
  for (int lane = 0; lane < episodes % lanes; ++lane) ++left[lane];

  Tally tally;
  std::vector<Notes> notes(lanes);
  std::vector<float> q(world.spaces.actions);
  for (std::int64_t round = 0; tally.episodes() < episodes; ++round) {
    if (poll && round % 256 == 0) poll();
    policy.act_all(games.now(), games.actions());
    for (int lane = 0; lane < lanes; ++lane) {
      const Observation observation = games.now()[lane];
      if (games.age(lane) == 0) {
        policy.q_values(observation, q);
        notes[lane] = {.expected = q[games.actions()[lane]]};
      }
      notes[lane].guessed |= !policy.knows(observation);
    }
    games.step();
    const Outcomes& outcomes = games.transitions().outcomes;
    for (int lane = 0; lane < lanes; ++lane) {
      // Later states are looked at before they are acted in, so only a start can have been guessed.
      const bool never_began = options.stops_at_unknown && notes[lane].guessed;
      if (never_began || (options.stops_at_unknown && outcomes.ends[lane] == End::none &&
                          !policy.knows(outcomes.next[lane]))) {
        games.cut(lane);
        notes[lane].unseen = true;
      }
      if (outcomes.ends[lane] == End::none) {
        notes[lane].rest = endless.rest_if_endless(lane, games.age(lane), games.transitions());
        if (notes[lane].rest) games.cut(lane);
      }
      if (Notes& noted = notes[lane]; options.gamma) {
        noted.earned += noted.discount * outcomes.rewards[lane];
        noted.discount *= *options.gamma;
        if (outcomes.ends[lane] == End::truncated) {
          policy.q_values(outcomes.next[lane], q);
          noted.earned += noted.discount * rules::best_value({q}, outcomes.next.mask(lane));
        }
      }
      const bool counts = left[lane] > 0 && outcomes.ends[lane] != End::restarted && !never_began;
      if (options.recorder != nullptr && counts)
        options.recorder->add(games.transitions(), {lane, lane + 1});
    }
    games.move_on([&](const Episodes::Finished& episode) {
      if (episode.end == End::restarted || left[episode.lane]-- <= 0) return;
      const Notes& noted = notes[episode.lane];
      noted.unseen&& noted.guessed ? tally.add({}, {.unseen = true}) : tally.add(episode, noted);
    });
  }
  return tally.score(options.gamma.has_value());
}

}  // namespace qlearn::run
