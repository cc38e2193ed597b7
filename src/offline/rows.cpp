#include "offline/rows.hpp"

#include <cmath>
#include <map>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::offline {
namespace {

constexpr std::size_t most_fractional_actions = 100;

/// Unlike labels, ids may differ by letter case alone, so only a number is folded.
std::string respelled_id(std::string_view cell) {
  const std::string narrow = folded(cell);
  return plain_label(to_number(narrow) ? narrow : cell);
}

}  // namespace

Rows::Rows(const LogSource& source, const Settings& settings)
    : source_(source),
      columns_(settings.columns.value_or("")),
      table_(std::in_place, source, columns_),
      states_(*table_, settings.categorical.value_or("")) {}

void Rows::rewind() {
  table_.emplace(source_, columns_);
  is_at_start_ = ids_ascend_ = true;
  id_.clear();
  spelled_id_.clear();
}

bool Rows::next(Row& row) {
  Table& table = *table_;
  if (!std::exchange(is_at_start_, false) && !table.next()) return false;
  const Columns& columns = table.columns();
  row.place = table.csv().place();
  row.terminated = columns.has(Role::terminated) && table.flag(columns[Role::terminated]);
  row.truncated = columns.has(Role::truncated) && table.flag(columns[Role::truncated]);
  if (columns.has(Role::episode)) row.episode = read_episode();
  row.state = states_.read(table, Role::state);
  if (row.state == no_state) table.refuse_cell(columns[Role::state], "the state is missing");
  if (columns.has(Role::next_state)) row.next = states_.read(table, Role::next_state);

  const bool closes = row.next == no_state && is_missing(table.cell(columns[Role::reward])) &&
                      is_missing(table.cell(columns[Role::action]));
  if (columns.has(Role::time)) {
    // A closing row with no time of its own stays behind the row above it.
    if (!closes || !is_missing(table.cell(columns[Role::time]))) row.time = read_time();
  }
  closes ? void(row.action = Row::closing) : read_step(row);
  return true;
}

void Rows::read_step(Row& row) {
  Table& table = *table_;
  const Columns& columns = table.columns();
  row.action = read_action();
  row.reward = table.number(columns[Role::reward]);
  if (std::abs(row.reward) > 1e30)
    table.refuse_cell(columns[Role::reward], "a reward must be from -1e30 to 1e30");
  if (columns.has(Role::probability)) row.probability = read_probability();
  if (row.next == no_state && columns.has(Role::next_state) && columns.has(Role::terminated) &&
      !row.terminated && !row.truncated) {
    table.refuse_cell(columns[Role::next_state], "the episode goes on, so it needs a next state");
  }
}

Action Rows::read_action() {
  const std::size_t column = table_->columns()[Role::action];
  const std::uint32_t action = table_->label(column, actions_);
  if (action < checked_actions_) return static_cast<Action>(action);

  // "None" is an action like any other: the offer that is not made.
  const std::string& label = actions_.labels()[checked_actions_++];
  if (is_missing(label) && lowercase(label) != "none")
    table_->refuse_cell(column, "the action is missing. Fill it in, or remove the row");
  const bool is_vector = split_vector(label, pieces_);
  const double number = to_number(is_vector ? pieces_[0] : label).value_or(0);
  fractional_actions_ += number != std::trunc(number) ? 1 : 0;
  if (fractional_actions_ > most_fractional_actions || action == Spaces::max_actions) {
    table_->refuse_cell(column, fmt::format("there are more than {} actions, and Q-learning picks "
                                            "among a few. Round or group them",
                                            with_commas(action)));
  }
  return static_cast<Action>(action);
}

Digest Rows::read_episode() {
  const std::size_t column = table_->columns()[Role::episode];
  const std::string_view cell = table_->cell(column);
  if (cell == spelled_id_ && !cell.empty()) return episode_;
  if (is_missing(cell)) table_->refuse_cell(column, "the episode is missing. Name it in every row");
  spelled_id_ = cell;
  const bool is_plain =
      std::ranges::none_of(cell, [](unsigned char c) { return c == '.' || c > 127; });
  const std::string respelled = is_plain ? "" : respelled_id(cell);
  const std::string_view id = is_plain ? cell : respelled;
  ids_ascend_ &= id.size() == id_.size() ? id >= id_ : id.size() > id_.size();
  id_ = id;
  return episode_ = digest_of(id);
}

double Rows::read_time() {
  const std::size_t column = table_->columns()[Role::time];
  const std::string_view cell = table_->cell(column);
  if (!has_dates_) {
    has_dates_ = seconds_of(cell, DateOrder::day_first) || seconds_of(cell, DateOrder::month_first);
    if (to_number(cell)) has_dates_ = false;
    if (*has_dates_) date_order_ = settle_date_order();
  }
  if (!*has_dates_) return table_->number(column);
  if (const auto seconds = seconds_of(cell, *date_order_)) return *seconds;
  table_->refuse_cell(column, fmt::format("'{}' is not a date like the others. Write it as in "
                                          "2024-01-31 or 2024-01-31 09:30:00",
                                          io::excerpt(cell)));
}

/// Looks ahead for a date that can be read one way only. Without one, either way will do if both
/// put the days in the same order.
DateOrder Rows::settle_date_order() const {
  constexpr double day = 86'400;
  Table table(source_, columns_);
  const std::size_t column = table.columns()[Role::time];
  std::map<double, double> days;
  do {
    const std::string_view cell = table.cell(column);
    const auto day_first = seconds_of(cell, DateOrder::day_first);
    const auto month_first = seconds_of(cell, DateOrder::month_first);
    if (!day_first && !month_first) continue;
    if (!day_first) return DateOrder::month_first;
    if (!month_first || (days.empty() && cell.find_first_not_of("0123456789") == 4))
      return DateOrder::day_first;
    days.emplace(std::floor(*day_first / day), std::floor(*month_first / day));
  } while (table.next());
  if (std::ranges::is_sorted(days, {}, &decltype(days)::value_type::second))
    return DateOrder::day_first;
  table_->refuse_cell(column,
                      fmt::format("dates like '{}' may have the day or the month first, and "
                                  "their order depends on it. Write them as in 2024-01-31",
                                  io::excerpt(table_->cell(column))));
}

float Rows::read_probability() {
  const std::size_t column = table_->columns()[Role::probability];
  std::string_view text = table_->cell(column);
  if (text.ends_with(']') && split_vector(text, pieces_)) {
    const auto place = to_integer(table_->cell(table_->columns()[Role::action]));
    if (!place || *place < 0 || *place >= std::ssize(pieces_))
      table_->refuse_cell(column, "a list of probabilities needs actions that count from 0");
    text = pieces_[*place];
  }
  const float probability = table_->amount(column, text);
  if (probability <= 0 || probability > 1.000001F) {
    table_->refuse_cell(column,
                        fmt::format("the action's probability must be above 0 and at most "
                                    "1, not {}. To do without, add --columns probability=none",
                                    probability));
  }
  return probability;
}

}  // namespace qlearn::offline
