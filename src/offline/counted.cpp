#include "offline/counted.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "worlds/limits.hpp"

namespace qlearn::offline {
namespace {

constexpr double barred = INFINITY;

double count_in(const Pair& pair, Folds seen) {
  double count = 0;
  for (const Move& move : pair.moves) count += seen.has(move.fold) ? move.count : 0;
  return count;
}

bool is_censored(const Move& move) {
  return !move.ends && move.next == no_state;
}

}  // namespace

Counted::Counted(const Log& log, const Settings& settings, const plan::Poll& poll)
    : log_(log), settings_(settings), poll_(poll) {
  if (log.spaces.states * log.spaces.actions > worlds::limits::table_pairs) {
    refuse(
        "{} make more than the {} pairs that a table holds. Use fewer columns for the state, or "
        "read its numbers as amounts with --categorical",
        log.spaces.describe(), with_commas(worlds::limits::table_pairs));
  }
  for (const Move& move : log.moves) {
    if (pairs_.empty() || pairs_.back().state != move.state || pairs_.back().action != move.action)
      pairs_.push_back({move.state, move.action, {&move, 0}, 0});
    Pair& pair = pairs_.back();
    pair.moves = {pair.moves.data(), pair.moves.size() + 1};
    pair.count += move.count;
  }
}

Plan Counted::best(Folds seen) const {
  // A part of the log is held to its part of min_count.
  const double share = static_cast<double>(std::popcount(seen.bits)) / folds;
  const double least = share * static_cast<double>(settings_.min_count.value_or(1));
  std::vector<double> penalties;
  for (const Pair& pair : pairs_) penalties.push_back(count_in(pair, seen) < least ? barred : 0);
  Plan plain = solve(seen, penalties);
  const double pessimism = settings_.pessimism.value_or(0);
  if (pessimism == 0) return plain;

  // One sample shows no spread, so each pair's gets one more, with the spread of the whole log.
  const auto spread = [](const Errors& e) {
    return std::max(e.squares - e.sum * e.sum / e.count, 0.0);
  };
  std::vector<Errors> targets;
  Errors whole;
  for (const Pair& pair : pairs_) {
    const Errors& own = targets.emplace_back(errors(pair, plain, seen, 0));
    if (!std::isfinite(own.squares)) continue;
    whole = {whole.count + own.count, whole.sum + own.sum, whole.squares + own.squares};
  }
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    if (penalties[i] == barred || !std::isfinite(targets[i].squares)) continue;
    const double squares = spread(targets[i]) + spread(whole) / whole.count;
    penalties[i] = pessimism * std::sqrt(squares) / targets[i].count;
  }
  return solve(seen, penalties);
}

Plan Counted::following(std::span<const Action> policy, Folds seen) const {
  std::vector<double> penalties;
  for (const Pair& pair : pairs_) {
    const bool is_taken = policy[pair.state] == pair.action && count_in(pair, seen) > 0;
    penalties.push_back(is_taken ? 0 : barred);
  }
  return solve(seen, penalties);
}

Plan Counted::solve(Folds seen, std::span<const double> penalties) const {
  std::vector<bool> known(log_.states());
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    if (penalties[i] != barred) known[pairs_[i].state] = true;
  }
  bool uses_worst = false;
  Model counted = model(seen, penalties, known, 0, uses_worst);
  plan::Solution solution = plan::solve(counted, log_.spaces, gamma(), 1e-9, poll_);
  double worst = INFINITY;
  for (const double q : solution.q) worst = std::isfinite(q) ? std::min(worst, q) : worst;
  if (!std::isfinite(worst)) worst = 0;
  if (uses_worst && worst != 0) {
    counted = model(seen, penalties, known, worst, uses_worst);
    solution = plan::solve(counted, log_.spaces, gamma(), 1e-9, poll_);
  }
  for (std::size_t state = 0; state < known.size(); ++state) {
    if (known[state]) continue;
    solution.values[state] = worst;
    solution.policy[state] = no_data;
  }
  return {seen,
          std::move(counted),
          std::move(solution.values),
          std::move(solution.q),
          std::move(solution.policy),
          worst};
}

Model Counted::model(Folds seen, std::span<const double> penalties, const std::vector<bool>& known,
                     double worst, bool& uses_worst) const {
  const int actions = log_.spaces.actions;
  std::vector<std::uint32_t> first;
  std::vector<Model::Outcome> outcomes;
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    if (penalties[i] == barred) continue;
    const Pair& pair = pairs_[i];
    const std::size_t begin = outcomes.size();
    first.resize(std::size_t{pair.state} * actions + pair.action + 1, begin);

    double count = 0, rewards = 0, ended = 0, censored = 0, lost = 0;
    for (const Move& move : pair.moves) {
      if (!seen.has(move.fold)) continue;
      count += move.count;
      rewards += move.rewards;
      if (move.next == no_state) {
        (move.ends ? ended : censored) += move.count;
      } else if (!known[move.next]) {
        lost += move.count;
      } else if (outcomes.size() > begin && outcomes.back().next == move.next) {
        outcomes.back().probability += move.count;
      } else {
        outcomes.push_back({static_cast<double>(move.count), 0, move.next, false});
      }
    }

    // Steps that went on to no one knows where are shared out like the others that went on. To drop
    // them would make ends seem likelier than they are.
    const double followed = count - ended - censored;
    if (followed == 0) lost = censored;
    const double scale = (followed == 0 ? 1 : (followed + censored) / followed) / count;
    const double reward = rewards / count - penalties[i];
    for (Model::Outcome& outcome : std::span(outcomes).subspan(begin))
      outcome = {outcome.probability * scale, reward, outcome.next, false};
    if (ended > 0) outcomes.push_back({ended / count, reward, pair.state, true});
    if (lost > 0) outcomes.push_back({lost * scale, reward + gamma() * worst, pair.state, true});
    uses_worst |= lost > 0;
  }
  first.resize(known.size() * actions + 1, outcomes.size());

  std::vector<Model::Start> starts;
  const double episodes = count_episodes(log_, Folds::all());
  for (const Start& start : log_.starts) starts.push_back({start.state, start.count / episodes});
  return {actions, std::move(first), std::move(outcomes), std::move(starts)};
}

Counted::Errors Counted::errors(const Pair& pair, const Plan& plan, Folds among,
                                double offset) const {
  double onward = plan.worst;  // What a censored step is taken to lead to.
  if (std::ranges::any_of(pair.moves, is_censored)) {
    double count = 0, sum = 0;
    for (const Move& move : pair.moves) {
      if (!plan.seen.has(move.fold) || move.next == no_state) continue;
      count += move.count;
      sum += move.count * plan.values[move.next];
    }
    if (count > 0) onward = sum / count;
  }
  Errors total;
  for (const Move& move : pair.moves) {
    if (!among.has(move.fold)) continue;
    const bool has_next = move.next != no_state;
    const double rest = gamma() * (has_next    ? plan.values[move.next]
                                   : move.ends ? 0
                                               : onward) -
                        offset;
    total.count += move.count;
    total.sum += move.rewards + move.count * rest;
    total.squares += move.squares + rest * (2 * move.rewards + move.count * rest);
    total.lost += has_next && plan.actions[move.next] == no_data ? move.count : 0;
  }
  return total;
}

}  // namespace qlearn::offline
