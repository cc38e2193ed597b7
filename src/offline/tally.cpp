#include "offline/tally.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/estimate.hpp"

namespace qlearn::offline {
namespace {

/// Fewer episodes than this may share the longest length by chance.
constexpr std::int64_t several = 3;

/// A counting sort by state, which leaves little for a sort by comparing to do.
std::vector<Move> sorted(std::span<const Move> moves, std::size_t states) {
  std::vector<std::size_t> ends(states + 1);
  for (const Move& move : moves) ++ends[move.state + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Move> result(moves.size());
  for (const Move& move : moves) result[ends[move.state]++] = move;
  const auto order = [](const Move& move) {
    return std::uint64_t{move.action} << 48U | std::uint64_t{move.next} << 16U |
           std::uint64_t{move.ends} << 8U | move.fold;
  };
  for (std::size_t state = 0, begin = 0; state < states; begin = ends[state++])
    std::ranges::sort(result.begin() + begin, result.begin() + ends[state], {}, order);
  return result;
}

std::int64_t steps_in(std::span<const Move> moves) {
  std::int64_t count = 0;
  for (const Move& move : moves) count += move.count;
  return count;
}

}  // namespace

void Tally::add(const Step& step, Episode& episode) {
  const Move move{.state = step.state,
                  .action = static_cast<std::uint16_t>(step.action),
                  .fold = static_cast<std::uint8_t>(episode.fold),
                  .next = step.next,
                  .count = 1,
                  .rewards = step.reward,
                  .squares = step.reward * step.reward};
  if (step.ending == Ending::none) return going_on_.add(move);

  if (episode.start >= starts_.size()) starts_.resize(episode.start + 1);
  ++starts_[episode.start][episode.fold];
  discounted_.add(episode.discounted);
  undiscounted_.add(episode.total);
  if (episode.length > longest_) {
    for (const Move& shorter : at_longest_.take()) ended_.add(shorter);
    longest_ = episode.length;
    as_long_ = 0;
  }
  as_long_ += episode.length == longest_ ? 1 : 0;
  switch (step.ending) {
    case Ending::cut:
      return cut_.add(move);
    case Ending::unmarked:
      return unmarked_.add(move);
    default:
      const bool may_be_cut = step.ending == Ending::doubtful && episode.length == longest_;
      (may_be_cut ? at_longest_ : ended_).add(move);
  }
}

void Tally::finish(const Layout& layout, std::span<const std::uint32_t> state_ranks,
                   std::span<const std::uint32_t> action_ranks, Log& log) {
  Reading& reading = log.assessment.log;
  reading.episodes = discounted_.count();
  log.longest_episode = longest_;
  log.assessment.logged =
      estimate_of(discounted_.value(), discounted_.standard_error(), reading.episodes);
  log.assessment.logged_return = undiscounted_.value();

  std::vector<Move> moves = going_on_.take();
  const std::vector<Move> ended = ended_.take();
  const std::vector<Move> cut = cut_.take();
  const std::vector<Move> unmarked = unmarked_.take();
  const std::vector<Move> at_longest = at_longest_.take();

  // A network makes sense of states that it has not met, so there any state may go on.
  const bool is_table = log.spaces.size == 0;
  std::vector<bool> acted_in(log.states(), !is_table);
  std::vector<bool> led_on(log.states(), !is_table);
  std::vector<bool> ended_in(log.states());
  for (const Move& move : moves) led_on[move.state] = true;
  for (const auto* group : {&std::as_const(moves), &ended, &cut, &unmarked, &at_longest}) {
    for (const Move& move : *group) acted_in[move.state] = true;
  }
  for (const Move& move : ended) {
    if (move.next != no_state) ended_in[move.next] = true;
  }

  const bool marks_no_ends = layout.has_next && !layout.marks_ends;
  const auto keep = [&](Move move, bool ends, bool is_last) {
    move.ends = ends || (move.next != no_state && !acted_in[move.next] && ended_in[move.next]);
    reading.cut += is_last && !move.ends ? move.count : 0;
    return move;
  };
  const auto leads_nowhere = [&](const Move& move) {
    return marks_no_ends && !acted_in[move.next];
  };
  for (Move& move : moves) move = keep(move, leads_nowhere(move), false);
  for (const Move& move : ended) moves.push_back(keep(move, true, true));
  for (const Move& move : cut) moves.push_back(keep(move, false, true));
  for (const Move& move : unmarked) moves.push_back(keep(move, leads_nowhere(move), true));

  const bool has_limit = layout.is_limit_given
                             ? longest_ == layout.time_limit
                             : as_long_ >= several && as_long_ * 2 <= reading.episodes;
  std::int64_t time_outs = 0;
  for (const Move& move : at_longest) {
    const bool has_next = move.next != no_state;
    const bool is_time_out = has_limit && (has_next ? acted_in[move.next] : led_on[move.state]);
    const Move kept = keep(move, !is_time_out, true);
    time_outs += is_time_out ? move.count : 0;
    // With no next state, a time-out does not even say that the step was not an end.
    if (has_next || !is_time_out) moves.push_back(kept);
  }
  if (time_outs > 0) {
    reading.notes.push_back(fmt::format(
        "{} episodes stop at {} steps, which is taken for a time limit and not for their end.{}",
        with_commas(time_outs), with_commas(longest_),
        layout.is_limit_given ? "" : " If they do end there, add --max-episode-steps 0."));
  } else if (!layout.is_limit_given && longest_ > 1 && steps_in(at_longest) >= several) {
    reading.notes.push_back(fmt::format(
        "{0} episodes stop at {1} steps, which is taken for their end. If it is a time limit, add "
        "--max-episode-steps {1}.",
        with_commas(steps_in(at_longest)), longest_));
  }

  for (Move& move : moves) {
    move.state = state_ranks[move.state];
    move.action = static_cast<std::uint16_t>(action_ranks[move.action]);
    move.next = move.ends || move.next == no_state ? no_state : state_ranks[move.next];
  }
  log.moves = sorted(moves, log.states());
  starts_.resize(log.states());
  for (std::uint32_t state = 0; const auto& counts : ranked(starts_, state_ranks)) {
    for (int fold = 0; fold < folds; ++fold) {
      if (counts[fold] > 0) log.starts.push_back({state, fold, static_cast<double>(counts[fold])});
    }
    ++state;
  }
}

}  // namespace qlearn::offline
