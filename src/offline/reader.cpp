#include "offline/reader.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/tally.hpp"

namespace qlearn::offline {
namespace {

constexpr std::int64_t most_rows = 4'000'000'000;

std::string_view rule_for_episodes(const Layout& layout) {
  if (layout.has_ids) return "Episodes are told apart by their ids.";
  if (layout.is_one_shot) return "Each row is a decision on its own, with nothing after it.";
  if (layout.has_next)
    return "An episode runs until it is marked, or until a row does not start where the last led.";
  return layout.has_times ? "An episode runs until it is marked, or until the time falls back."
                          : "An episode runs until it is marked.";
}

std::string_view rule_for_ends(const Layout& layout, bool is_table) {
  if (!layout.has_next) {
    return layout.marks_ends
               ? "The next state is on the next row. An episode that stops unmarked was cut."
               : "The next state is on the next row, and an episode's last row ends it.";
  }
  if (layout.marks_ends)
    return "Only a marked row is an end. An episode that stops unmarked was cut.";
  return is_table ? "No column marks ends, so a next state that is never acted in is one, worth 0."
                  : "No column marks ends, so only a row with no next state is one.";
}

std::string how_to_tie(std::span<const std::string> unused) {
  const auto id =
      std::ranges::find_if(unused, [](const auto& name) { return name_key(name).ends_with("id"); });
  return id == unused.end()
             ? "name the episode or next_state in --columns"
             : fmt::format("name the episode in --columns, as in episode={}", io::excerpt(*id));
}

}  // namespace

Reader::Reader(const LogSource& source, const Settings& settings, std::function<void()> poll)
    : settings_(settings), poll_(std::move(poll)), rows_(source, settings) {}

Log Reader::read() {
  const Columns& columns = rows_.table().columns();
  const Layout layout(columns, settings_);
  if (has_probabilities() && !columns.is_given(Role::probability) && layout.has_next &&
      !layout.has_ids && !layout.marks_ends &&
      !name_key(columns.name(columns[Role::probability])).starts_with("action")) {
    refuse(
        "{} looks like the table of a world's probabilities, which is for solve. If it is a log, "
        "with the probability of each action, add --columns probability={}",
        rows_.table().csv().name(), name_key(columns.name(columns[Role::probability])));
  }
  Tally tally;
  while (!pass(tally)) {
    tally = {};
    rows_.rewind();
  }

  Log log;
  Assessment& told = log.assessment;
  told.gamma = *settings_.gamma;
  told.log.rows = row_count_;
  rows_.table().columns().describe(told.log);
  States::Finished states = rows_.states().finish(told.log, told.warnings);
  log.spaces = std::move(states.spaces);
  log.inputs = std::move(states.inputs);
  state_ranks_ = std::move(states.ranks);
  action_ranks_ = rows_.actions().ranks();
  log.spaces.actions = static_cast<int>(action_ranks_.size());
  log.spaces.action_labels = ranked(rows_.actions().labels(), action_ranks_);

  told.log.notes.emplace_back(rule_for_episodes(layout));
  if (!layout.is_one_shot) told.log.notes.emplace_back(rule_for_ends(layout, log.spaces.size == 0));
  // Shuffled rows make episodes of chance lengths, from which no time limit can be told.
  const bool is_shuffled = layout.has_next && layout.marks_ends && breaks_ * 2 > row_count_;
  Layout for_ends = layout;
  for_ends.is_limit_given |= is_shuffled;
  tally.finish(for_ends, state_ranks_, action_ranks_, log);
  if (log.moves.empty())
    refuse("no row of {} has an outcome to learn from", rows_.table().csv().name());
  describe(layout, log);
  return log;
}

bool Reader::pass(Sink& sink) {
  Episodes episodes(rows_.table(), settings_, order_ != Order::one_by_one, sink);
  std::vector<Row> unsorted;
  row_count_ = 0;
  for (Row row; rows_.next(row);) {
    if (order_ == Order::one_by_one && !rows_.ids_ascend()) {
      order_ = Order::interleaved;
      return false;
    }
    if (order_ == Order::unsorted) {
      unsorted.push_back(row);
    } else if (!episodes.add(row)) {
      order_ = Order::unsorted;
      return false;
    }
    if (++row_count_ % 1024 != 0) continue;
    if (row_count_ > most_rows) refuse("a log has at most {} rows", with_commas(most_rows));
    if (poll_ && row_count_ % 65'536 == 0) poll_();
    if (std::has_single_bit<std::uint64_t>(row_count_) && rows_.states().reconsider()) return false;
  }
  if (rows_.states().reconsider()) return false;
  std::ranges::stable_sort(unsorted, {}, &Row::time);
  for (const Row& row : unsorted) episodes.add(row);
  episodes.finish();
  breaks_ = episodes.breaks();
  repeats_ = episodes.repeats();
  return true;
}

void Reader::describe(const Layout& layout, Log& log) const {
  const Columns& columns = rows_.table().columns();
  Assessment& told = log.assessment;
  if (order_ == Order::unsorted) told.log.notes.emplace_back("The rows were put in order of time.");
  warn_of_merging(rows_.actions(), columns.name(columns[Role::action]), told.warnings);
  if (layout.is_one_shot && !layout.is_limit_given) {
    told.warnings.push_back(
        {"one-shot", fmt::format("No column ties a row to the next, so each is taken for a "
                                 "decision with no later effects. "
                                 "If that is right, add --max-episode-steps 1. If not, {}.",
                                 how_to_tie(told.log.unused))});
  }
  if (repeats_ * 3 > row_count_) {
    told.warnings.push_back(
        {"repeated-rows",
         fmt::format(
             "{} of {} rows repeat the one before, at the same time in the same episode. Each "
             "counts as a step of its own, so remove them if they are copies.",
             with_commas(repeats_), with_commas(row_count_))});
  }
  if (layout.has_next && breaks_ * 2 > row_count_ && told.log.cut * 2 > row_count_) {
    told.warnings.push_back(
        {"shuffled",
         "Most rows do not start where the one above led, so the log does not show where episodes "
         "start. The estimate is for a state drawn from all its rows."});
  }
  if (log.spaces.size > 0 && std::ranges::none_of(log.moves, &Move::ends)) {
    told.warnings.push_back({"no-ends",
                             "No episode in the log ends, so the policy cannot learn to seek or "
                             "avoid an end. If some do, name the terminated column in --columns."});
  }
}

void Reader::replay(Sink& sink) {
  struct Renumbering final : Sink {
    Renumbering(const Reader& outer, Sink& inner) : reader(outer), sink(inner) {}
    void add(const Step& step, Episode& episode) override {
      Step renumbered = step;
      renumbered.state = reader.state_ranks_.at(step.state);
      renumbered.action = static_cast<Action>(reader.action_ranks_.at(step.action));
      if (step.next != no_state) renumbered.next = reader.state_ranks_.at(step.next);
      sink.add(renumbered, episode);
    }

    const Reader& reader;
    Sink& sink;
  } renumbering(*this, sink);
  rows_.rewind();
  if (!pass(renumbering)) fail("{} changed while it was being read", rows_.table().csv().name());
}

}  // namespace qlearn::offline
