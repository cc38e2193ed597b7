#include "run/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/fields.hpp"
#include "core/streams.hpp"
#include "core/text.hpp"
#include "rules/row.hpp"
#include "run/hidden_clock.hpp"
#include "run/warnings.hpp"
#include "tabular/table_policy.hpp"
#include "tabular/tabular.hpp"

namespace qlearn::run {
namespace {

/// The evidence and a remedy, if there is a fault.
using Finding = std::optional<std::string>;

/// One method for each fault.
class Examination {
 public:
  Examination(const Run& trained, const WorldSpec& world, const Evidence& evidence)
      : result_(*trained.result),
        settings_(trained.settings),
        world_(world),
        totals_(evidence.totals),
        seen_(evidence.seen),
        stats_(evidence.stats),
        settled_(evidence.settled),
        table_(dynamic_cast<const tabular::TablePolicy*>(trained.policy.get())) {}

  Finding no_reward() const {
    // The witness may have missed a rare reward, but the totals have not.
    const double reward = seen_.most_reward;
    const double if_alike = reward * static_cast<double>(totals_.episode_steps);
    const bool all_alike =
        seen_.least_reward == reward &&
        std::abs(totals_.episode_rewards - if_alike) <= 1e-9 * std::abs(if_alike);
    // A cost for each step is a signal once some episode ends, and so is pay for each step.
    if (!all_alike || (reward != 0 && totals_.terminations > 0)) return {};
    return fmt::format(
        "Each of the {} steps paid {:g}{}, so no action looks better than another. Check the "
        "rewards; if the goal is only far, train longer, allow longer episodes, or start nearer.",
        with_commas(totals_.steps), reward, reward == 0 ? "" : " and no episode terminated");
  }

  Finding never_terminates() const {
    const bool has_one_prize =
        seen_.least_gain == seen_.most_reward && seen_.least_reward < seen_.most_reward;
    if (totals_.terminations > 0 || !has_one_prize) return {};
    return fmt::format(
        "No episode terminated in {} steps, though the only gain, of {:g}, looks like a goal's. If "
        "it is, mark the goal as an end (end = true, or terminated), or the values count whatever "
        "follows it.",
        with_commas(totals_.steps), seen_.most_reward);
  }

  Finding hidden_clock() const {
    const std::int64_t length = seen_.longest;
    const bool all_end_alike = totals_.terminations == totals_.episodes &&
                               seen_.shortest == length &&
                               totals_.episode_steps == totals_.episodes * length;
    if (!all_end_alike || totals_.episodes < 10 || length < 2) return {};
    if (!hides_its_clock(world_, length, stream_seed(*settings_.seed, Stream::diagnosis)))
      return {};
    return fmt::format(
        "All {} episodes terminated after exactly {} steps, but the observation does not show the "
        "time, so the end looks like bad luck. Report a time limit as truncated, or add the steps "
        "left to the observation.",
        with_commas(totals_.episodes), with_commas(length));
  }

  Finding unexplored() const {
    constexpr std::string_view remedy =
        "Explore more, as with epsilon 0.3, or leave it to the default.";
    if (table_ != nullptr && tabular::stays_optimistic(settings_, world_.traits)) return {};
    if (const auto row = starved_row()) {
      return fmt::format(
          "State {} was visited {} times, yet one of its actions was never tried. {}",
          world_.spaces.state_label(table_->key_of(*row)), with_commas(table_->visits(*row)),
          remedy);
    }
    const bool is_greedy = settings_.explore == Explore::greedy || settings_.epsilon == Schedule(0);
    if (!is_greedy || settings_.noisy == true || is_known_good()) return {};
    return fmt::format(
        "None of the {} steps explored, so an action that began badly had no second chance. {}",
        with_commas(result_.steps), remedy);
  }

  Finding noisy_alpha() const {
    if (table_ == nullptr || settings_.alpha->kind != Alpha::Kind::constant || stats_.varied == 0)
      return {};
    const double alpha = settings_.alpha->value;
    const double jitter = std::sqrt(alpha / (2 - alpha)) * stats_.td_error;
    if (alpha < 0.5 && jitter < 0.02 * std::abs(*result_.value)) return {};
    return fmt::format(
        "Outcomes vary ({:.3g}% of steps went otherwise than on their first try), and with alpha "
        "fixed at {:g} each value follows its latest luck. Leave alpha unset, so that it shrinks.",
        100 * stats_.varied, alpha);
  }

  Finding diverged() const {
    const bool is_discounted = *settings_.gamma < 1;
    if (settings_.init_from || (table_ != nullptr && is_discounted)) return {};
    const double reward = settings_.clip_rewards == true ? 1 : largest_reward();
    const double longest = std::max<double>(seen_.longest, world_.spaces.states);
    const double bound =
        is_discounted
            ? reward / (1 - *settings_.gamma)
            : 10 * std::max(reward * longest, std::abs(result_.train_mean.value_or(HUGE_VAL)));
    // A new network's values are of the order of 1, whatever the rewards.
    const double at_first = std::abs(settings_.initial_q.value_or(5));
    // A good policy is not blamed for an early swing.
    const double value = std::max({std::abs(*result_.value), std::abs(seen_.latest_prediction),
                                   is_known_good() ? 0 : seen_.largest_prediction});
    if (value <= 2 * bound + at_first) return {};
    return fmt::format(
        "The start's value grew to a size of {:.4g}, though rewards of up to {:.4g} cannot explain "
        "more "
        "than {:.4g}. {}",
        value, reward, bound,
        is_discounted
            ? "Lower learning_rate, raise target_every, and keep layer_norm and double on."
            : "Lower gamma, or mark the ends.");
  }

  Finding overestimate() const {
    if (settings_.clip_rewards == true) return {};  // Its values are not in the rewards' units.
    const Score& score = *result_.eval;
    const double promised = result_.policy_value ? *result_.value : score.value;
    const double earned = result_.policy_value.value_or(*score.earned);
    const double doubt = result_.policy_value ? 0 : 4 * score.earned_error;
    const double margin =
        doubt + 1e-3 * largest_reward() + 0.25 * std::max(std::abs(promised), std::abs(earned));
    if (promised - earned <= margin || diverged()) return {};
    return fmt::format(
        "The policy expects {:.4g} from the start, but earns {:.4g}. {}", promised, earned,
        table_ != nullptr ? "Train longer; where rewards are noisy, use algo double-q."
                          : "Train longer, keep double on, or lower learning_rate.");
  }

  Finding not_optimal() const {
    if (!result_.optimal_value || is_known_good()) return {};
    const bool on_policy = settings_.algo == Algo::sarsa || settings_.algo == Algo::expected_sarsa;
    return fmt::format(
        "The policy is worth {:.6g} from the start, and the best is worth {:.6g}. {}",
        *result_.policy_value, *result_.optimal_value,
        on_policy ? "SARSA allows for its own exploring; lower epsilon, or use algo q."
        : settings_.clip_rewards == true ? "clip_rewards hides the rewards' sizes; switch it off."
                                         : "Train longer or explore more, or use solve.");
  }

  Finding not_converged() const {
    if (stats_.updates == 0 && table_ == nullptr)
      return fmt::format("No update was made in {} steps. Train for longer than the warmup.",
                         with_commas(result_.steps));
    if (table_ != nullptr && !settings_.bins) {
      const bool is_right = is_known_good() && is_near(*result_.value, *result_.optimal_value);
      if (settled_ || is_right || result_.stopped == Stopped::threshold) return {};
      return fmt::format(
          "The values had not settled after {} steps. {}", with_commas(result_.steps),
          noisy_alpha() ? "With a constant alpha they never will." : "Resume with a larger steps.");
    }
    const auto bar = result_.threshold;
    if (result_.optimal_value || !bar || is_known_good()) return {};
    return fmt::format("The mean return of {:.6g} is below the threshold of {:.6g}. {}",
                       result_.eval->mean, *bar,
                       diverged() ? "Mend the divergence first." : "Resume with a larger steps.");
  }

 private:
  static bool is_near(double value, double best) {
    return std::abs(best - value) <= 0.01 * std::abs(best) + 1e-9;
  }

  double largest_reward() const { return std::max(-seen_.least_reward, seen_.most_reward); }

  bool is_known_good() const {
    if (result_.optimal_value) return is_near(*result_.policy_value, *result_.optimal_value);
    // A policy that has cleared the threshold once is not doubted for a little bad luck.
    const Score& score = *result_.eval;
    return result_.threshold &&
           (result_.stopped == Stopped::threshold ? score.high : score.mean) >= *result_.threshold;
  }

  /// A state so well visited that even an epsilon of 0.1 would have tried each of its actions.
  std::optional<State> starved_row() const {
    if (table_ == nullptr) return {};
    const int actions = world_.spaces.actions;
    for (State row = 0; row < table_->index().rows(); ++row) {
      if (table_->visits(row) < 200U * actions) continue;
      for (Action a = 0; a < actions; ++a) {
        if (table_->row(row)[a] != rules::no_value &&
            table_->contents().visits[row * actions + a] == 0)
          return row;
      }
    }
    return {};
  }

  const Result& result_;
  const Settings& settings_;
  const WorldSpec& world_;
  const Totals& totals_;
  const Witness::Seen& seen_;
  const LearnerStats& stats_;
  bool settled_;
  const tabular::TablePolicy* table_;  ///< Null for a network.
};

struct Fault {
  std::string_view code;
  Finding (Examination::*find)() const;
};

constexpr auto faults = std::to_array<Fault>({
    {"no-reward", &Examination::no_reward},
    {"never-terminates", &Examination::never_terminates},
    {"hidden-clock", &Examination::hidden_clock},
    {"unexplored", &Examination::unexplored},
    {"noisy-alpha", &Examination::noisy_alpha},
    {"diverged", &Examination::diverged},
    {"overestimate", &Examination::overestimate},
    {"not-optimal", &Examination::not_optimal},
    {"not-converged", &Examination::not_converged},
});

}  // namespace

std::vector<Warning> diagnose(const Run& trained, const WorldSpec& world,
                              const Evidence& evidence) {
  const Examination examination(trained, world, evidence);
  std::vector<Warning> warnings;
  for (const auto& [code, find] : faults) {
    if (auto finding = (examination.*find)())
      warnings.push_back({std::string(code), *std::move(finding)});
  }
  for (Warning& doubt : doubts_about(*trained.result->eval)) {
    if (!std::ranges::contains(warnings, doubt.code, &Warning::code))
      warnings.push_back(std::move(doubt));
  }
  return warnings;
}

}  // namespace qlearn::run
