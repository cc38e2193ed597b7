#include "offline/columns.hpp"

#include <algorithm>
#include <exception>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/cells.hpp"

namespace qlearn::offline {
namespace {

using enum Role;

constexpr std::size_t most_columns = 10'000;

constexpr std::string_view step_counters =
    "step timestep t stepindex stepnumber transitionnumber frameindex";
constexpr std::string_view exact_ends = "terminated termination isterminated";

struct Heading {
  std::string_view role;
  /// As name keys, in the singular. A column of the first kind wins over one of the second.
  std::array<std::string_view, 2> spellings;
};

/// In the order of Role.
constexpr std::array<Heading, role_count> headings{{
    {"state",
     {"state obs observation currentstate idstatefrom fromstate statefrom stateid", "s from"}},
    {"action", {"action idaction actionid actiontaken", "a act"}},
    {"reward", {"reward nextreward", "r rew"}},
    {"next_state",
     {"nextstate newstate nextobs newobs nextobservation newobservation idstateto tostate stateto "
      "statenext obsnext nextstateid state' stateprime state2",
      "sp s' s2 sprime snext next to"}},
    {"terminated", {exact_ends, "done terminal isterminal isdone nextdone"}},
    {"truncated", {"truncated truncation timeout istruncated", "done isdone"}},
    {"episode", {"episode episodeid episodeindex epsid mdpid", "ep trajectory trajectoryid"}},
    {"time",
     {step_counters,
      "time timestamp datetime date createdat loggedat recordedat occurredat eventtime eventdate "
      "eventtimestamp"}},
    {"probability",
     {"probability actionprobability actionprob propensity propensityscore pscore",
      "prob allactionprobabilities"}},
}};

bool is_listed(std::string_view key, std::string_view spellings) {
  return std::ranges::any_of(split(spellings, " "), [&](std::string_view word) {
    return key == word || (word.size() > 2 && key == std::string(word) + 's');
  });
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// state_feature_0, obs_angle, s1 and the like.
bool is_state_part(const std::string& name) {
  const std::string lower = lowercase(name);
  if (lower.ends_with("next") || lower.ends_with('\'')) return false;
  return std::ranges::any_of(split("state observations observation obs s", " "), [&](auto stem) {
    if (!lower.starts_with(stem)) return false;
    const std::string_view rest = std::string_view(lower).substr(stem.size());
    return is_digits(rest) || rest.find_first_of("_ .[/-") == 0;
  });
}

/// The keys that the next state's column could have, given one of the state's.
std::vector<std::string> next_keys(const std::string& key) {
  std::vector<std::string> keys{"next" + key, "new" + key, key + "next", key + '\''};
  for (const std::string stem : {"state", "observation", "obs", "s"}) {
    if (!key.starts_with(stem)) continue;
    for (const char* mark : {"next", "p"}) keys.push_back(stem + mark + key.substr(stem.size()));
  }
  return keys;
}

bool holds_a_number(std::span<const std::string_view> row) {
  return std::ranges::any_of(row,
                             [](auto cell) { return io::NumberStyle().read(cell).has_value(); });
}

}  // namespace

bool is_usual_name(std::string_view name, Role role) {
  const std::string key = name_key(name);
  return std::ranges::any_of(headings[static_cast<std::size_t>(role)].spellings,
                             [&](auto spellings) { return is_listed(key, spellings); });
}

Columns Columns::find(io::CsvReader& csv, std::string_view given) {
  // Exports put details above the header. If no row will do, the fault is that of the widest.
  constexpr int most_rows_above = 10;
  std::string fault;
  std::size_t widest = 0;
  for (int row = 0; row < most_rows_above && csv.next(); ++row) {
    try {
      return {csv.cells(), given};
    } catch (const InputError& error) {
      const std::size_t filled = csv.cells().size() - std::ranges::count(csv.cells(), "");
      const bool is_data = holds_a_number(csv.cells());
      if (fault.empty() || (filled > widest && !is_data))
        fault = fmt::format("{}: {}", csv.where(), error.what());
      widest = std::max(widest, filled);
      if (is_data && filled > 2) break;
    }
  }
  if (fault.empty()) refuse("{} has no rows", csv.name());
  throw InputError(fault);
}

Columns::Columns(std::span<const std::string_view> row, std::string_view given)
    : names_(row.begin(), row.end()) {
  if (width() > most_columns)
    refuse("there are more columns than the limit of {}", with_commas(most_columns));
  for (const std::string& name : names_) keys_.push_back(name_key(name));
  take_given(given);

  // A header may hold numbers too: pandas names columns by their positions.
  if (has(reward) && io::NumberStyle().read(name((*this)[reward]))) {
    has_header_ = std::ranges::all_of(names_, [place = 0](const std::string& name) mutable {
      return name.empty() || name == std::to_string(place++);
    });
    for (std::size_t i = 0; i < width(); ++i) names_[i] = keys_[i] = std::to_string(i);
  }
  for (const Role role : {action, reward, terminated, truncated, episode, time, probability, state})
    recognise(role);
  if (!has(state)) recognise_state_parts();
  check_is_complete();
  match_next_state();
}

void Columns::take_given(std::string_view given) {
  std::vector<std::string_view> roles;
  for (const Heading& heading : headings) roles.push_back(heading.role);
  for (const std::string_view entry : split(given, ",")) {
    if (entry.empty()) continue;
    const std::size_t equals = entry.find('=');
    const std::string_view word = trim(entry.substr(0, equals));
    const auto role = std::ranges::find(roles, name_key(word), name_key);
    if (equals == std::string_view::npos || role == roles.end()) {
      refuse("columns takes ROLE=COLUMN, not '{}'. The roles are {}.{}", io::excerpt(entry),
             fmt::join(roles, ", "), role == roles.end() ? did_you_mean(word, roles) : "");
    }
    const std::size_t i = role - roles.begin();
    if (std::exchange(given_[i], true)) refuse("columns names the {} twice", *role);
    const std::string_view list = trim(entry.substr(equals + 1));
    if (list.empty() || lowercase(list) == "none") continue;
    for (const std::string_view name : split(list, "+")) {
      const std::size_t column = column_named(name);
      const bool may_share = i == index(next_state) || i == index(time) || i == index(state);
      if (!may_share && !is_free(column)) refuse("columns gives '{}' two roles", io::excerpt(name));
      places_[i].push_back(column);
    }
    if (places_[i].size() > 1 && i != index(state) && i != index(next_state))
      refuse("the {} must be one column, not '{}'", *role, io::excerpt(list));
  }
}

std::size_t Columns::column_named(std::string_view word) const {
  if (is_digits(word) && to_integer(word).value_or(INT64_MAX) < width()) return *to_integer(word);
  const bool is_exact = std::ranges::contains(names_, word);
  const std::vector<std::string>& known = is_exact ? names_ : keys_;
  const std::string wanted = is_exact ? std::string(word) : name_key(word);
  const auto count = std::ranges::count(known, wanted);
  if (count == 1) return std::ranges::find(known, wanted) - known.begin();
  if (count > 1) refuse("{} columns are named '{}'. Give its position", count, io::excerpt(word));
  refuse("there is no column '{}' among these {}.{}", io::excerpt(word), width(),
         did_you_mean(word, std::vector<std::string_view>(names_.begin(), names_.end())));
}

bool Columns::is_free(std::size_t column) const {
  return std::ranges::none_of(
      places_, [&](const auto& taken) { return std::ranges::contains(taken, column); });
}

std::optional<std::size_t> Columns::free_column(std::string_view key) const {
  for (std::size_t i = 0; i < width(); ++i) {
    if (keys_[i] == key && is_free(i)) return i;
  }
  return std::nullopt;
}

void Columns::recognise(Role role) {
  std::vector<std::size_t>& found = places_[index(role)];
  for (const std::string_view spellings : headings[index(role)].spellings) {
    if (is_given(role) || has(role)) return;
    for (std::size_t i = 0; i < width(); ++i) {
      // A unit in brackets is no part of the name.
      const std::string key = name_key(names_[i].substr(0, names_[i].find('(')));
      if (is_listed(key, spellings) && is_free(i)) found.push_back(i);
    }
    if (found.size() > 1) {
      refuse("both '{0}' and '{1}' could be the {2}. Choose one, as in --columns {2}={3}",
             io::excerpt(name(found[0])), io::excerpt(name(found[1])), headings[index(role)].role,
             keys_[found[0]] == keys_[found[1]] ? std::to_string(found[0]) : keys_[found[0]]);
    }
  }
}

void Columns::recognise_state_parts() {
  std::vector<std::size_t>& parts = places_[index(state)];
  std::vector<std::string> partners;
  for (std::size_t i = 0; i < width() && !is_given(state); ++i) {
    if (!is_state_part(names_[i]) || !is_free(i)) continue;
    parts.push_back(i);
    for (std::string& key : next_keys(keys_[i])) partners.push_back(std::move(key));
  }
  std::ranges::sort(partners);
  std::erase_if(parts, [&](auto i) { return std::ranges::binary_search(partners, keys_[i]); });

  // Numbered parts go by their numbers, in whatever order the file has them.
  const auto number = [&](std::size_t i) {
    return to_integer(keys_[i].substr(keys_[i].find_last_not_of("0123456789") + 1));
  };
  if (std::ranges::all_of(parts, [&](std::size_t i) { return number(i).has_value(); }))
    std::ranges::stable_sort(parts, {}, number);
}

void Columns::match_next_state() {
  const std::vector<std::size_t>& parts = all(state);
  if (parts.size() == 1) recognise(next_state);
  if (!is_given(next_state) && !has(next_state)) {
    // A part with no column of its own stays as it is, like a customer's region.
    std::vector<std::size_t> matched = parts;
    for (std::size_t& column : matched) {
      for (const std::string& key : next_keys(keys_[column]))
        column = free_column(key).value_or(column);
    }
    if (matched != parts) places_[index(next_state)] = matched;
  }
  if (has(next_state) && all(next_state).size() != parts.size()) {
    refuse("the state has {} columns and the next state has {}. They need as many each",
           parts.size(), all(next_state).size());
  }
}

void Columns::check_is_complete() const {
  for (const Role role : {action, reward, state}) {
    if (has(role)) continue;
    const std::string_view wanted = headings[index(role)].role;
    const std::vector<std::string_view> row(names_.begin(), names_.end());
    if (holds_a_number(row)) {
      refuse(
          "no header names the {}. Add one, or give positions from 0, as in --columns "
          "state=0,action=1,reward=2,next_state=3",
          wanted);
    }
    std::vector<std::string> free;
    for (std::size_t i = 0; i < width() && free.size() < 12; ++i) {
      if (is_free(i) && !names_[i].empty()) free.push_back(io::excerpt(names_[i]));
    }
    refuse("no column is named {0}{1}. Say which it is, as in --columns {0}={2}", wanted,
           free.empty() ? "" : fmt::format(", and '{}' have no role", fmt::join(free, "', '")),
           role == state ? "NAME+NAME" : "NAME");
  }
}

bool Columns::ends_may_be_cuts() const {
  return has(terminated) && !is_given(terminated) &&
         !is_listed(keys_[(*this)[terminated]], exact_ends);
}

bool Columns::counts_steps() const {
  return has(time) && is_listed(keys_[(*this)[time]], step_counters);
}

void Columns::describe(Reading& reading) const {
  for (std::size_t i = 0; i < role_count; ++i) {
    if (places_[i].empty()) continue;
    auto& role = reading.roles.emplace_back(Reading::Role{std::string(headings[i].role)});
    for (const std::size_t column : places_[i]) role.columns.push_back(names_[column]);
  }
  for (std::size_t i = 0; i < width(); ++i) {
    if (is_free(i) && !names_[i].empty()) reading.unused.push_back(names_[i]);
  }
}

}  // namespace qlearn::offline
