#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "plan/plan.hpp"

namespace qlearn::plan {

struct Move {
  std::uint32_t state;
  Action action;
  std::uint32_t next;
  double reward = 0;
  double probability = 1;
  bool terminated = false;
};

/// A model that starts in state 0. A state with no moves is an end.
inline Model model_of(const std::vector<Move>& moves) {
  std::uint32_t states = 0;
  int actions = 0;
  for (const Move& move : moves) {
    states = std::max({states, move.state + 1, move.next + 1});
    actions = std::max(actions, move.action + 1);
  }
  std::vector<bool> is_end(states, true);
  std::vector<std::vector<Move>> by_pair(states * actions);
  for (const Move& move : moves) {
    is_end[move.state] = false;
    by_pair[move.state * actions + move.action].push_back(move);
  }
  std::vector<std::uint32_t> first{0};
  std::vector<Model::Outcome> outcomes;
  for (const auto& pair : by_pair) {
    for (const Move& move : pair) {
      outcomes.push_back(
          {move.probability, move.reward, move.next, move.terminated || is_end[move.next]});
    }
    first.push_back(outcomes.size());
  }
  return {actions, std::move(first), std::move(outcomes), {{0, 1}}};
}

struct Field {
  int rows;
  int columns;
  double slip = 0;
  double step_reward = -1;
  double goal_reward = -1;
  bool winding = false;  ///< Every other row is a wall, with a gap at alternate sides.

  bool is_free(int row, int column) const {
    if (row < 0 || row >= rows || column < 0 || column >= columns) return false;
    return !winding || row % 2 == 0 || column == (row % 4 == 1 ? columns - 1 : 0);
  }
};

/// A grid from the top left to the last free cell. Actions: up, left, down, right.
inline Model grid_of(const Field& field) {
  constexpr std::array<std::pair<int, int>, 4> headings{{{-1, 0}, {0, -1}, {1, 0}, {0, 1}}};
  int goal = field.rows * field.columns - 1;
  while (!field.is_free(goal / field.columns, goal % field.columns)) --goal;
  std::vector<std::uint32_t> first{0};
  std::vector<Model::Outcome> outcomes;
  outcomes.reserve(std::size_t{12} * field.rows * field.columns);
  for (int state = 0; state < field.rows * field.columns; ++state) {
    const int row = state / field.columns;
    const int column = state % field.columns;
    const auto add = [&](int heading, double probability) {
      if (probability == 0 || state == goal || !field.is_free(row, column)) return;
      const auto [down, right] = headings[heading % 4];
      const bool moves = field.is_free(row + down, column + right);
      const int next = moves ? state + down * field.columns + right : state;
      outcomes.push_back({probability, next == goal ? field.goal_reward : field.step_reward,
                          static_cast<std::uint32_t>(next), next == goal});
    };
    for (Action action = 0; action < 4; ++action) {
      add(action, 1 - field.slip);
      add(action + 1, field.slip / 2);
      add(action + 3, field.slip / 2);
      first.push_back(outcomes.size());
    }
  }
  return {4, std::move(first), std::move(outcomes), {{0, 1}}};
}

inline Solution solved(const Model& model, double gamma, double tolerance = 1e-9) {
  return solve(model, Spaces::finite(model.states(), model.actions()), gamma, tolerance);
}

}  // namespace qlearn::plan
