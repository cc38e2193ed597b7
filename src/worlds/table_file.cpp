#include <algorithm>
#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "worlds/limits.hpp"
#include "worlds/model_builder.hpp"
#include "worlds/model_world.hpp"
#include "worlds/reach.hpp"
#include "worlds/readers.hpp"
#include "worlds/table_rows.hpp"
#include "worlds/world_settings.hpp"

namespace qlearn::worlds {
namespace {

/// Counting first refuses an endless table at once, and sizes the memory for any other.
std::size_t count_lines(std::string_view content, std::string_view name) {
  std::size_t lines = std::ranges::count(content, '\n');
  if (lines == 0) lines = std::ranges::count(content, '\r');
  if (lines > limits::table_lines) {
    refuse("{} has more lines than the limit of {}", name, with_commas(limits::table_lines));
  }
  return lines + 1;
}

class Table {
 public:
  Table(const std::string& name, const Settings& settings) : name_(name), settings_(settings) {}

  WorldSpec read(std::string_view content) {
    read_outcomes(content);
    const std::vector<std::uint32_t> places = states_.sort();
    builder_.renumber(places, actions_.sort());
    spaces_ = Spaces::finite(states_.names().size(), static_cast<int>(actions_.names().size()));
    spaces_.state_labels = states_.names();
    spaces_.action_labels = actions_.names();

    const auto goal =
        settings_.goal ? std::optional(state_of(*settings_.goal, "goal")) : std::nullopt;
    if (!settings_.start) {
      builder_.add_start(places[0], 1);
    } else if (names_a_file(*settings_.start)) {
      read_starts(io::read_file(*settings_.start, limits::table_bytes), *settings_.start);
    } else {
      builder_.add_start(state_of(*settings_.start, "start"), 1);
    }

    Model model = build();
    if (goal && !longest_shortest_way(model, goal)) {
      refuse("{}: the goal '{}' cannot be reached from the start", name_, *settings_.goal);
    }
    return from_model(name_, std::move(spaces_), {.time_limit = limits::endless_episode},
                      std::move(model));
  }

 private:
  void read_outcomes(std::string_view content) {
    using enum Column;
    builder_.reserve(count_lines(content, name_));
    TableRows rows(content, name_, std::array{state, action, next_state, probability, reward});
    while (rows.next()) {
      const std::uint32_t from = rows.label(state, states_);
      const auto choice = static_cast<Action>(rows.label(action, actions_));
      const std::uint32_t to = rows.label(next_state, states_);
      const Model::Outcome outcome{rows.probability(), rows.reward(), to, rows.terminated()};
      if (states_.names().size() * actions_.names().size() > limits::table_pairs) {
        refuse("{}: states times actions is more than the limit of {}", rows.where(),
               with_commas(limits::table_pairs));
      }
      // Without its rows, the goal is an end.
      if (settings_.goal && states_.find(*settings_.goal) == from) continue;
      builder_.add(from, choice, outcome);
    }
    if (states_.names().empty()) refuse("{} has no rows below its header", name_);
  }

  void read_starts(std::string_view content, const std::string& name) {
    count_lines(content, name);
    TableRows rows(content, name, std::array{Column::state, Column::probability});
    while (rows.next()) {
      const auto state = states_.find(rows.text(Column::state));
      if (!state) {
        refuse("{}: '{}' is not a state of {}", rows.where(), io::excerpt(rows.text(Column::state)),
               name_);
      }
      builder_.add_start(*state, rows.probability());
    }
  }

  bool names_a_file(const std::string& start) const {
    std::error_code unreadable;
    return !states_.find(start) &&
           (lowercase(start).ends_with(".csv") || std::filesystem::exists(start, unreadable));
  }

  std::uint32_t state_of(std::string_view label, std::string_view role) const {
    const auto state = states_.find(label);
    return state ? *state : state_named(label, role, name_, spaces_);
  }

  Model build() {
    try {
      return std::move(builder_).build(spaces_);
    } catch (const InputError& error) {
      refuse("{}: {}{}{}", name_, error.what(), states_.note(), actions_.note());
    }
  }

  const std::string& name_;
  const Settings& settings_;
  Labels states_{"state", limits::table_states};
  Labels actions_{"action", Spaces::max_actions};
  Spaces spaces_;
  ModelBuilder builder_;
};

}  // namespace

WorldSpec read_table(std::string_view content, const std::string& name, const Settings& settings) {
  accept_only({"start", "goal"}, name, settings);
  return Table(name, settings).read(content);
}

}  // namespace qlearn::worlds
