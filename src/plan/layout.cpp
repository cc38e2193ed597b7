#include "plan/layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace qlearn::plan {
namespace {

using Pairs = std::vector<std::uint8_t>;  ///< A flag for each state and action.

constexpr double no_prize = -infinity;

/// The model's edges, backwards.
class Graph {
 public:
  explicit Graph(const Model& model) : model_(model), first_(model.states() + 2) {
    for (const auto& outcome : model.outcomes()) first_[outcome.next + 2] += goes_on(outcome);
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    pairs_.resize(first_.back());
    for (std::uint32_t state = 0, pair = 0; state < model.states(); ++state) {
      for (Action action = 0; action < model.actions(); ++action, ++pair) {
        for (const auto& outcome : model.outcomes(state, action)) {
          if (goes_on(outcome)) pairs_[first_[outcome.next + 1]++] = pair;
        }
      }
    }
  }

  std::span<const std::uint32_t> pairs_into(std::uint32_t state) const {
    return std::span(pairs_).subspan(first_[state], first_[state + 1] - first_[state]);
  }

  /// Drops each pair that can lead to a state with no pair, until none does.
  void prune(Pairs& kept) const {
    std::vector<int> left(model_.states());
    std::vector<std::uint32_t> lost;
    for (std::uint32_t state = 0; state < model_.states(); ++state) {
      const auto row = kept.begin() + std::ptrdiff_t{state} * model_.actions();
      left[state] = std::accumulate(row, row + model_.actions(), 0);
      if (left[state] == 0) lost.push_back(state);
    }
    if (lost.size() == left.size()) return;
    for (std::size_t i = 0; i < lost.size(); ++i) {
      for (const std::uint32_t pair : pairs_into(lost[i])) {
        const std::uint32_t state = pair / model_.actions();
        if (std::exchange(kept[pair], 0) && --left[state] == 0) lost.push_back(state);
      }
    }
  }

 private:
  const Model& model_;
  std::vector<std::uint32_t> first_, pairs_;
};

Pairs pairs_where(const Model& model, const auto& holds) {
  Pairs pairs(State{model.states()} * model.actions());
  for (State state = 0, pair = 0; state < model.states(); ++state) {
    for (Action action = 0; action < model.actions(); ++action, ++pair) {
      pairs[pair] = model.allows(state, action) && holds(model.outcomes(state, action));
    }
  }
  return pairs;
}

/// Each state's first action among `pairs`, or `rest`.
std::vector<Action> first_actions(const Model& model, const Pairs& pairs) {
  std::vector<Action> actions(model.states(), Layout::rest);
  for (State state = 0; state < model.states(); ++state) {
    for (Action action = model.actions() - 1; action >= 0; --action) {
      if (pairs[state * model.actions() + action]) actions[state] = action;
    }
  }
  return actions;
}

/// A layout with every allowed action, no rests and no order yet.
Layout unordered(const Model& model) {
  Layout layout;
  layout.usable = pairs_where(model, [](auto) { return true; });
  layout.homeward = first_actions(model, layout.usable);
  layout.resting.assign(model.states(), Layout::rest);
  layout.order.reserve(model.states());
  return layout;
}

void append_unless(const Model& model, Layout& layout, const auto& is_placed) {
  for (std::uint32_t state = 0; state < model.states(); ++state) {
    if (!is_placed(state) && !model.is_end(state)) layout.order.push_back(state);
  }
}

/// For each state, the most that ending from it pays. A state that is never left counts as an end.
std::vector<double> prizes(const Model& model, const Layout& layout, double gamma) {
  std::vector<double> prize(model.states(), no_prize);
  for (State state = 0, pair = 0; state < model.states(); ++state) {
    bool leaves = false;
    double ending = no_prize;
    double staying = no_prize;
    for (Action action = 0; action < model.actions(); ++action, ++pair) {
      if (!layout.usable[pair]) continue;
      for (const auto& outcome : model.outcomes(state, action)) {
        if (ends(outcome)) ending = std::max(ending, outcome.reward);
        if (outcome.next == state) staying = std::max(staying, outcome.reward);
        leaves |= outcome.next != state || outcome.terminated;
      }
    }
    prize[state] = !leaves && (gamma < 1 || layout.can_rest(state)) ? staying : ending;
  }
  return prize;
}

/// A breadth-first search, backwards from the ends, that fills a layout's order and homeward
/// policy.
class Search {
 public:
  Search(const Model& model, const Graph& graph, Layout& layout, const std::vector<double>& prize)
      : model_(model), graph_(graph), layout_(layout), depth_(model.states(), unreached) {
    layout.order.clear();
    // Values flow from the best ends, so a pit comes first only for states that reach nothing else.
    const double best = std::ranges::max(prize);
    spread(best, [&](State state) { return prize[state] == best && best > no_prize; });
    spread(no_prize, [&](State state) { return prize[state] > no_prize; });
    spread(no_prize, [&](State state) { return layout.can_rest(state); });
  }

  bool reached(State state) const { return depth_[state] != unreached; }

 private:
  static constexpr std::uint32_t unreached = -1;

  void spread(double least_prize, const auto& is_source) {
    auto& order = layout_.order;
    const auto reach = [&](std::uint32_t state, std::uint32_t depth) {
      depth_[state] = depth;
      order.push_back(state);
    };
    const std::uint32_t begin = order.size();
    for (std::uint32_t state = 0; state < model_.states(); ++state) {
      if (!reached(state) && is_source(state)) reach(state, begin);
    }
    for (std::size_t i = begin; i < order.size(); ++i) {
      const std::uint32_t state = order[i];
      head_home(state, least_prize);
      if (order.size() == model_.states()) continue;
      for (const std::uint32_t pair : graph_.pairs_into(state)) {
        const std::uint32_t from = pair / model_.actions();
        if (!reached(from) && layout_.usable[pair]) reach(from, depth_[state] + 1);
      }
    }
  }

  /// Of the actions that can get nearer, picks the one that drifts nearer fastest.
  void head_home(State state, double least_prize) {
    if (layout_.can_rest(state)) layout_.homeward[state] = Layout::rest;
    double best = -infinity;
    for (Action action = 0; action < model_.actions(); ++action) {
      if (!layout_.usable[state * model_.actions() + action]) continue;
      double nearer = 0;
      double further = 0;
      for (const auto& outcome : model_.outcomes(state, action)) {
        if (outcome.terminated) {
          (outcome.reward >= least_prize ? nearer : further) += outcome.probability;
        } else {
          nearer += outcome.probability * (depth_[outcome.next] < depth_[state]);
          further += outcome.probability * (depth_[outcome.next] > depth_[state]);
        }
      }
      if (nearer > 0 && nearer - further > best) {
        best = nearer - further;
        layout_.homeward[state] = action;
      }
    }
  }

  const Model& model_;
  const Graph& graph_;
  Layout& layout_;
  std::vector<std::uint32_t> depth_;
};

Layout lay_out_discounted(const Model& model, double gamma) {
  Layout layout = unordered(model);
  const std::vector<double> prize = prizes(model, layout, gamma);
  layout.endless = std::ranges::max(prize) == no_prize;
  if (layout.endless) {
    append_unless(model, layout, [](State) { return false; });
  } else {
    const Graph graph(model);
    const Search search(model, graph, layout, prize);
    append_unless(model, layout, [&](State state) { return search.reached(state); });
  }
  return layout;
}

Layout lay_out_undiscounted(const Model& model) {
  Layout layout = unordered(model);
  const Graph graph(model);
  Pairs free = pairs_where(model, [](auto outcomes) {
    return std::ranges::none_of(outcomes, ends) && expected_reward(outcomes) == 0;
  });
  graph.prune(free);
  layout.resting = first_actions(model, free);

  // Giving up the actions that risk a trap can cut other states off from the ends in turn.
  for (;;) {
    const Search search(model, graph, layout, prizes(model, layout, 1));
    bool found_trap = false;
    for (State state = 0, pair = 0; state < model.states(); ++state) {
      for (Action action = 0; action < model.actions(); ++action, ++pair) {
        if (!search.reached(state)) found_trap |= std::exchange(layout.usable[pair], 0) != 0;
      }
    }
    if (!found_trap) return layout;
    layout.has_traps = true;
    graph.prune(layout.usable);
  }
}

}  // namespace

Layout lay_out(const Model& model, double gamma) {
  return gamma < 1 ? lay_out_discounted(model, gamma) : lay_out_undiscounted(model);
}

Layout lay_out_with_rests(const Model& model) {
  Layout layout = unordered(model);
  std::swap(layout.homeward, layout.resting);
  append_unless(model, layout, [](State) { return false; });
  return layout;
}

double expected_reward(std::span<const Model::Outcome> outcomes) {
  double sum = 0;
  double size = 0;
  for (const auto& outcome : outcomes) {
    sum += outcome.probability * outcome.reward;
    size += outcome.probability * std::abs(outcome.reward);
  }
  return std::abs(sum) < 4 * std::numeric_limits<double>::epsilon() * size ? 0 : sum;
}

}  // namespace qlearn::plan
