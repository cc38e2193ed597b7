#pragma once

#include <array>
#include <cmath>

#include "qlearn/run.hpp"
#include "tabular/table_policy.hpp"

/// Small tables that are filled in by hand.
namespace qlearn {

inline Run table_run(const Spaces& spaces, tabular::RowIndex index,
                     tabular::TablePolicy::Contents contents) {
  return {.policy = std::make_shared<tabular::TablePolicy>(spaces, std::move(index),
                                                           std::move(contents))};
}

/// Its first state's action is not the first of the two that tie, and its third is unvisited.
inline Run labelled_table() {
  Spaces spaces = Spaces::finite(4, 2);
  spaces.state_labels = {"=1+1", "say \"hi\", */ ?\?/ \\", "Größe $@", "3"};
  spaces.action_labels = {"wait", "@go"};
  return table_run(
      spaces, {spaces, {}},
      {{2, 2, -1.5, -INFINITY, 0, 0, 0.25, 0}, {3, 4, 1, 0, 0, 0, 1, 1}, {1, 0, -1, 0}});
}

/// `keyed_table` has the first three.
inline constexpr std::array<State, 5> some_keys{UINT64_MAX, 7, 1UL << 40U, 0, 8};

inline Run keyed_table() {
  const Spaces spaces = Spaces::keyed(2);
  tabular::RowIndex index(spaces, {});
  for (const State key : std::span(some_keys).first(3)) index.add(key);
  return table_run(spaces, index, {{1, 2, 4, 3, 0, 0}, {1, 2, 1, 1, 0, 0}, {1, 0, -1}});
}

/// Heat is cut at 5, and wind speed, which has no bounds, at -0.5 and 0.5.
inline Run binned_table() {
  Spaces spaces = Spaces::vector(2, 2);
  spaces.value_labels = {"heat", "wind speed"};
  spaces.low = {0, -INFINITY};
  spaces.high = {10, INFINITY};
  return table_run(spaces, {spaces, {2, 3}},
                   {{1, 0, 0, 2, 0, 0, 4, 0, 5, 0, 6, 0},
                    {1, 0, 0, 2, 0, 0, 4, 0, 5, 0, 6, 0},
                    {0, 1, -1, 0, 0, 0}});
}

}  // namespace qlearn
