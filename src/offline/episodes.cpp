#include "offline/episodes.hpp"

#include <tuple>

#include "core/fail.hpp"
#include "qlearn/random.hpp"

namespace qlearn::offline {
namespace {

auto gist_of(const Row& row) {
  return std::tie(row.time, row.state, row.action, row.reward, row.next);
}

}  // namespace

Layout::Layout(const Columns& columns, const Settings& settings)
    : has_ids(columns.has(Role::episode)),
      has_next(columns.has(Role::next_state)),
      has_times(columns.has(Role::time)),
      counts_steps(columns.counts_steps()),
      marks_ends(columns.has(Role::terminated)),
      marks_cuts(columns.has(Role::truncated)),
      ends_may_be_cuts(columns.ends_may_be_cuts()),
      is_one_shot(!has_ids && !has_next && !marks_ends && !marks_cuts && !counts_steps &&
                  settings.max_episode_steps.value_or(1) == 1),
      is_limit_given(settings.max_episode_steps.has_value()),
      time_limit(settings.max_episode_steps.value_or(0)) {}

Episodes::Episodes(const Table& table, const Settings& settings, bool interleaved, Sink& sink)
    : table_(table),
      layout_(table.columns(), settings),
      gamma_(*settings.gamma),
      seed_(Random(*settings.seed).bits()),
      interleaved_(interleaved),
      sink_(sink) {}

bool Episodes::add(const Row& row) {
  ++rows_;
  if (interleaved_) {
    if (places_.emplace(row.episode, open_.size()).second) open_.emplace_back();
  } else if (row.episode != current_.latest.episode) {
    if (current_.is_under_way) end(current_, no_state);
    current_.has_rows = false;
  }
  Open& open = interleaved_ ? open_[places_[row.episode]] : current_;

  if (open.has_rows && layout_.has_ids) {
    if (row.time < open.latest.time) return false;
    repeats_ += layout_.has_times && gist_of(row) == gist_of(open.latest) ? 1 : 0;
    if (layout_.counts_steps && row.time == open.latest.time && row.action != Row::closing)
      note_fault(row, Role::time, "this episode has that step twice. Give each episode its own id");
    if (open.latest.action == Row::closing && !open.latest.terminated && !open.latest.truncated)
      note_fault(open.latest, Role::action,
                 "the action and the reward are missing, and the episode goes on");
  }
  open.has_rows = true;
  if (row.action == Row::closing) {
    close(open, row);
    return true;
  }
  if (open.is_under_way && goes_on(open, row)) {
    emit(open, layout_.has_next ? open.latest.next : row.state, Ending::none);
  } else {
    if (open.is_under_way) end(open, no_state);
    // Folds go by id where there is one, so that they do not depend on the order of the rows.
    Random deal(seed_ ^ (layout_.has_ids ? row.episode : Random(begun_).bits()));
    open.episode = {.start = row.state, .fold = static_cast<int>(deal.below(folds))};
    ++begun_;
  }
  open.latest = row;
  open.is_under_way = true;
  return true;
}

bool Episodes::goes_on(const Open& open, const Row& row) {
  const Row& latest = open.latest;
  steps_back_ += row.time < latest.time ? 1 : 0;
  if (latest.terminated || latest.truncated || layout_.is_one_shot) return false;
  if (open.episode.length + 1 == layout_.time_limit) {
    if (!layout_.has_ids) return false;
    note_fault(row, Role::episode, "this episode has more steps than max_episode_steps");
  }
  if (layout_.has_next && latest.next == no_state) return false;
  if (layout_.has_ids) return true;
  const bool follows = layout_.has_next ? latest.next == row.state : row.time >= latest.time;
  breaks_ += follows ? 0 : 1;
  return follows;
}

void Episodes::close(Open& open, const Row& closing) {
  Row& latest = open.latest;
  if (open.is_under_way && !layout_.is_one_shot) {
    latest.terminated |= closing.terminated;
    latest.truncated |= closing.truncated;
    end(open, closing.state);
  } else {
    note_fault(closing, Role::action, "the action and the reward are missing");
  }
  latest = {.episode = closing.episode,
            .time = closing.time,
            .place = closing.place,
            .terminated = latest.terminated,
            .truncated = latest.truncated};
  open.is_under_way = false;
}

void Episodes::end(Open& open, std::uint32_t next) {
  if (open.latest.next != no_state) next = open.latest.next;
  emit(open, next, ending_of(open.latest, next));
  open.is_under_way = false;
}

Ending Episodes::ending_of(const Row& last, std::uint32_t next) const {
  if (last.terminated && !layout_.ends_may_be_cuts) return Ending::terminated;
  if (last.truncated) return Ending::cut;
  const Ending an_end =
      layout_.marks_cuts || layout_.is_one_shot ? Ending::terminated : Ending::doubtful;
  if (last.terminated) return an_end;
  if (layout_.marks_ends) return Ending::cut;
  if (!layout_.has_next) return an_end;
  return next == no_state ? Ending::terminated : Ending::unmarked;
}

void Episodes::emit(Open& open, std::uint32_t next, Ending ending) {
  const Row& row = open.latest;
  Episode& episode = open.episode;
  ++episode.length;
  episode.total += row.reward;
  episode.discounted += episode.discount * row.reward;
  episode.discount = episode.discount < 1e-100 ? 0 : episode.discount * gamma_;
  sink_.add({row.state, row.action, next, ending, row.reward, row.probability}, episode);
}

void Episodes::finish() {
  if (!fault_.empty()) throw InputError(fault_);
  if (!layout_.has_next && !layout_.is_one_shot && steps_back_ * 2 > rows_) {
    refuse(
        "{}: the rows run backwards in time, and each needs the next for its outcome. Put the "
        "oldest first, or add an episode column",
        table_.csv().name());
  }
  open_.push_back(current_);
  for (Open& open : open_) {
    if (open.is_under_way) end(open, no_state);
  }
}

void Episodes::note_fault(const Row& row, Role role, std::string_view fault) {
  if (!fault_.empty()) return;
  fault_ = fmt::format("{}, column '{}': {}", table_.csv().where(row.place),
                       io::excerpt(table_.columns().name(table_.columns()[role])), fault);
}

}  // namespace qlearn::offline
