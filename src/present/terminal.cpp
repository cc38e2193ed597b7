#include "present/terminal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "rules/row.hpp"
#include "worlds/catalog.hpp"

namespace qlearn::present {
namespace {

std::string_view arrow(const Grid& grid, Action action) {
  constexpr std::array symbols{"↑", "↓", "←", "→"};
  return symbols.at(static_cast<std::size_t>(grid.moves[action]));
}

/// A label from a user's file must not be able to steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return text;
}

std::string action_heading(const Spaces& spaces, Action action) {
  const std::string label = printable(spaces.action_label(action));
  return spaces.grid && spaces.action_labels.empty()
             ? fmt::format("{} {}", label, arrow(*spaces.grid, action))
             : label;
}

std::size_t letters_in(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

/// The first column is set flush left, and the others flush right.
std::string in_columns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], letters_in(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

/// Background colours for a range of values, from the 256 that every colour terminal has.
struct Shades {
  static constexpr std::array dark_to_light{53, 54, 60, 24, 30, 36, 71, 113, 149, 227};
  static constexpr int count = dark_to_light.size();

  /// Nothing if the policy acts nowhere.
  static std::optional<Shades> of(const Viewer& viewer) {
    std::vector<float> values;
    for (const State state : viewer.states()) values.push_back(*viewer.view(state).value);
    if (values.empty()) return std::nullopt;
    return Shades{std::ranges::min(values), std::ranges::max(values)};
  }

  static std::string in_shade(std::string_view text, int shade) {
    constexpr int white = 231, black = 16;
    return fmt::format("\033[48;5;{};38;5;{}m{}\033[0m", dark_to_light.at(shade),
                       shade < count / 2 ? white : black, text);
  }

  std::string paint(std::string_view text, double value) const {
    const double share = (value - low) / (high - low);
    return in_shade(text, share > 0 ? std::min(static_cast<int>(share * count), count - 1) : 0);
  }

  std::string legend() const {
    std::string ramp;
    for (int shade = 0; shade < count; ++shade) ramp += in_shade(" ", shade);
    return fmt::format("value {:.4g} {} {:.4g}\n", low, ramp, high);
  }

  double low, high;
};

std::string_view in_words(Stopped stopped) {
  constexpr std::array words{"took the steps asked for",
                             "played the episodes asked for",
                             "converged",
                             "cleared the threshold",
                             "used up its budget",
                             "was told to stop",
                             "was interrupted"};
  return words.at(static_cast<std::size_t>(stopped));
}

std::string saved_in(const Run& run) {
  return run.settings.out ? fmt::format("Saved in {}\n", *run.settings.out) : "";
}

}  // namespace

std::string q_table(const std::vector<StateView>& views, const Spaces& spaces) {
  std::vector<std::vector<std::string>> rows{{"state"}};
  for (Action a = 0; a < spaces.actions; ++a) rows[0].push_back(action_heading(spaces, a));
  rows[0].emplace_back("best");
  const bool has_visits = !spaces.features.empty() && spaces.size == 0;
  if (has_visits) rows[0].emplace_back("visits");
  for (const StateView& view : views) {
    auto& row = rows.emplace_back(1, printable(view.label));
    for (const float q : view.q)
      row.push_back(q == rules::no_value ? "-" : fmt::format("{:.6g}", q));
    const std::string_view idle = view.value ? "(an end)" : "(never acted in)";
    row.push_back(view.action ? action_heading(spaces, *view.action) : std::string(idle));
    if (has_visits) row.push_back(fmt::format("{}", fmt::join(view.logged, "/")));
  }
  return in_columns(rows);
}

std::string arrows(const Viewer& viewer, bool in_colour) {
  if (!viewer.spaces().grid) return "";
  const Grid& grid = *viewer.spaces().grid;
  const std::string_view gap = grid.columns <= 60 ? " " : "";
  const auto shades = in_colour ? Shades::of(viewer) : std::nullopt;
  std::string text;
  for (State state = 0; state < grid.cells.size(); ++state) {
    const StateView view = viewer.view(state);
    const bool ends_row = (state + 1) % grid.columns == 0;
    std::string cell =
        view.action ? std::string(arrow(grid, *view.action)) : printable({grid.cells[state]});
    if (shades || !ends_row) cell += gap;
    text += shades && view.action ? shades->paint(cell, *view.value) : cell;
    if (ends_row) text += '\n';
  }
  return shades ? text + shades->legend() : text;
}

std::string trace(const Result& result) {
  std::string text;
  for (const std::string& line : result.trace) text += printable(line) + '\n';
  return text.empty() ? text : text + '\n';
}

std::string summary(const Score& score) {
  const std::string interval =
      std::isfinite(score.low) && score.low < score.high
          ? fmt::format(" (95% interval {:.4g} to {:.4g})", score.low, score.high)
          : "";
  return fmt::format(
      "Mean return {:.6g}{} over {} fresh greedy episode{}, of {:.6g} steps on average.\n",
      score.mean, interval, with_commas(score.episodes), score.episodes == 1 ? "" : "s",
      score.length);
}

std::string summary(const Run& trained) {
  const Result& result = *trained.result;
  std::string text = fmt::format(
      "{} on {} {} after {} steps ({:.2g} s).\n", name_of(*trained.settings.algo), trained.world,
      in_words(result.stopped), with_commas(result.steps), result.train_seconds);
  if (result.eval) text += summary(*result.eval);
  if (result.policy_value) {
    text += fmt::format("Value of the start: {:.6g} as learned, {:.6g} in truth, {:.6g} at best.\n",
                        *result.value, *result.policy_value, *result.optimal_value);
  } else if (result.value) {
    text += fmt::format("Value of the start: {:.6g} as learned.\n", *result.value);
  }
  return text + saved_in(trained);
}

std::string summary(const Solved& solved) {
  return fmt::format(
      "Solved {} ({}) with gamma {}.\nValue of the start: {:.9g}, to within {:.1g}.\n{}",
      solved.run.world, solved.run.policy->spaces().describe(), *solved.run.settings.gamma,
      solved.value, solved.error_bound, saved_in(solved.run));
}

std::string catalog_text() {
  std::string text = "Worlds\n";
  for (const auto& world : worlds::built_in())
    text += fmt::format("  {:<25}{}\n", world.name, world.summary);
  text += fmt::format("  {:<25}{}\n", "FILE",
                      "a maze (.txt, .map), a grid (.toml) or a table of transitions (.csv)");
  text += "\nAlgorithms\n";
  for (const Choice& algo : choices(Algo{}))
    text += fmt::format("  {:<25}{}\n", algo.name, algo.summary);
  return text;
}

std::string catalog_json() {
  const auto names_of = [](const auto& entries) {
    std::vector<std::string_view> names;
    for (const auto& entry : entries) names.push_back(entry.name);
    return fmt::format(R"(["{}"])", fmt::join(names, R"(",")"));
  };
  return fmt::format(R"({{"worlds":{},"algorithms":{}}})", names_of(worlds::built_in()),
                     names_of(choices(Algo{})));
}

}  // namespace qlearn::present
