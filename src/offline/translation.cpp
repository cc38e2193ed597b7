#include "offline/translation.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/cells.hpp"
#include "rules/row.hpp"

namespace qlearn::offline {
namespace {

/// A recorded log puts `state_` before a world's own names.
std::vector<std::string> part_keys(const Spaces& spaces) {
  std::vector<std::string> keys =
      spaces.features.empty() ? spaces.value_labels : std::vector<std::string>();
  for (const Feature& feature : spaces.features) keys.push_back(feature.name());
  for (std::string& key : keys) {
    key = name_key(key);
    if (key.starts_with("state")) key.erase(0, 5);
  }
  return keys;
}

/// Empty unless both sides have the same names.
std::vector<std::size_t> match_parts(const Spaces& own, const Spaces& other) {
  const std::vector<std::string> wanted = part_keys(own);
  const std::vector<std::string> offered = part_keys(other);
  std::vector<std::size_t> order;
  for (const std::string& key : wanted) {
    if (std::ranges::count(offered, key) != 1 || offered.size() != wanted.size()) return {};
    order.push_back(std::ranges::find(offered, key) - offered.begin());
  }
  return order;
}

std::vector<Action> match_actions(const Spaces& own, const Spaces& other) {
  std::vector<std::string> labels;
  for (Action a = 0; a < other.actions; ++a) labels.push_back(other.action_label(a));
  const Dictionary known(labels);
  const auto match = [&](const auto& label_of) {
    std::vector<Action> actions;
    for (Action a = 0; a < own.actions; ++a)
      actions.push_back(static_cast<Action>(label_of(a).value_or(Translation::no_action)));
    return actions;
  };
  std::vector<Action> by_label = match([&](Action a) { return known.find(own.action_label(a)); });
  if (std::ranges::max(by_label) != Translation::no_action) return by_label;

  // A log may have the numbers of actions that a world has names for.
  if (own.features.empty()) return match([&](Action a) { return known.find(std::to_string(a)); });
  return match([&](Action a) {
    const auto number = to_integer(own.action_label(a));
    return other.features.empty() && number >= 0 && number < other.actions ? number : std::nullopt;
  });
}

}  // namespace

Translation::Translation(const Policy& policy, Spaces spaces, std::string_view name)
    : policy_(policy),
      spaces_(std::move(spaces)),
      encoder_(policy.spaces()),
      order_(match_parts(policy.spaces(), spaces_)),
      actions_(match_actions(policy.spaces(), spaces_)) {
  const Spaces& own = policy.spaces();
  const auto is_in_parts = [](const Spaces& side) {
    return side.size > 0 || side.features.size() > 1;
  };
  if (is_in_parts(own) && is_in_parts(spaces_) && count_parts(own) != count_parts(spaces_)) {
    refuse("the policy's states have {} parts, but those of {} have {}", count_parts(own), name,
           count_parts(spaces_));
  }
  if (!is_in_parts(own) && spaces_.size > 1)
    refuse("the policy's states are labels, but those of {} hold amounts", name);
  if (std::ranges::max(actions_) == no_action) {
    refuse("{} has none of the policy's actions, such as '{}'. Its own are named like '{}'", name,
           own.action_label(0), spaces_.action_label(0));
  }
}

Case Translation::translate(Observation observation) const {
  std::vector<std::string> parts = spell(spaces_, observation);
  if (order_.size() < 2) return encoder_.encode(parts);
  if (spaces_.size == 0) {
    const auto pieces = split(parts[0], ",");
    parts = std::vector<std::string>(pieces.begin(), pieces.end());
  }
  std::vector<std::string> ordered;
  for (const std::size_t place : order_) ordered.push_back(std::move(parts.at(place)));
  return encoder_.encode(ordered);
}

Action Translation::choice(Observation observation) const {
  const Case found = translate(observation);
  const auto own = found.observation();
  return own && policy_.knows(*own) ? actions_[policy_.act(*own)] : no_action;
}

Action Translation::act(Observation observation, Mask allowed) const {
  const Action chosen = choice(observation);
  if (chosen != no_action && allowed.allows(chosen)) return chosen;
  std::vector<float> q(spaces_.actions);
  q_values(observation, q);
  return rules::best_action({q}, allowed);
}

void Translation::q_values(Observation observation, std::span<float> q) const {
  std::ranges::fill(q, rules::no_value);
  const Case found = translate(observation);
  const auto own = found.observation();
  if (!own || !policy_.knows(*own)) return;
  std::vector<float> values(actions_.size());
  policy_.q_values(*own, values);
  for (std::size_t a = 0; a < values.size(); ++a) {
    if (actions_[a] != no_action) q[actions_[a]] = values[a];
  }
}

std::optional<std::string> Translation::unmatched_action() const {
  const auto found = std::ranges::find(actions_, no_action);
  if (found == actions_.end()) return std::nullopt;
  return policy_.spaces().action_label(static_cast<Action>(found - actions_.begin()));
}

}  // namespace qlearn::offline
