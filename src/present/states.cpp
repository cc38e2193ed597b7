#include "present/states.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "run/exact.hpp"
#include "tabular/table_policy.hpp"
#include "worlds/model.hpp"

namespace qlearn::present {
namespace {

/// A float in its own shortest digits: 72.9, not 72.90000152587891.
std::string json_number(std::optional<float> number) {
  return number && std::isfinite(*number) ? fmt::to_string(*number) : "null";
}

}  // namespace

std::vector<State> Viewer::states() const {
  if (!spaces().has_states()) return {};
  const auto* table = dynamic_cast<const tabular::TablePolicy*>(&policy_);
  std::vector<State> known;
  for (State row = 0; row < (table != nullptr ? table->index().rows() : spaces().states); ++row) {
    const State state = table != nullptr ? table->key_of(row) : row;
    if (policy_.knows(state) && (model_ == nullptr || !model_->is_end(state)))
      known.push_back(state);
  }
  return known;
}

std::vector<StateView> Viewer::views() const {
  std::vector<StateView> all;
  for (const State state : states()) all.push_back(view(state));
  return all;
}

StateView Viewer::view(State state) const {
  return view(spaces().state_label(state), state);
}

StateView Viewer::view(std::string label, const offline::Case& found) const {
  const auto observation = found.observation();
  StateView seen =
      observation
          ? view(std::move(label), *observation)
          : StateView{std::move(label), {}, {}, std::vector(spaces().actions, rules::no_value)};
  seen.doubts = found.doubts;
  return seen;
}

StateView Viewer::view(std::string_view text) const {
  if (!spaces().features.empty()) {
    const std::string label(text);
    const offline::Case found = offline::Encoder(spaces()).encode({&label, 1});
    if (!found.observation()) refuse("there is no data on '{}': {}", text, found.doubts);
    return view(found.state ? spaces().state_label(*found.state) : label, found);
  }
  if (spaces().kind != Spaces::Kind::vector) {
    const auto state = spaces().find_state(text);
    if (!state)
      refuse("there is no state '{}'. States are named like '{}'", text, spaces().state_label(0));
    return view(*state);
  }
  std::vector<float> values;
  for (const std::string_view piece : split(text, ",")) {
    const auto number = to_number(piece);
    if (!number)
      refuse("a state is {} numbers with commas between, and '{}' is not a number", spaces().size,
             piece);
    values.push_back(static_cast<float>(*number));
  }
  spaces().check(values);
  return view(std::string(text), values);
}

StateView Viewer::view(std::string label, Observation observation) const {
  StateView seen{std::move(label), {}, {}, std::vector(spaces().actions, rules::no_value)};
  if (model_ != nullptr && model_->is_end(observation.state)) {
    seen.value = 0;
  } else if (policy_.knows(observation)) {
    const ActionSet by_model =
        model_ != nullptr ? run::allowed_in(*model_, observation.state) : ActionSet(0);
    const Mask allowed = model_ != nullptr ? Mask(by_model) : Mask();
    policy_.q_values(observation, seen.q);
    for (Action a = 0; a < spaces().actions; ++a) {
      if (!allowed.allows(a)) seen.q[a] = rules::no_value;
    }
    seen.action = policy_.act(observation, allowed);
    seen.value = seen.q[*seen.action];
    if (const auto* table = dynamic_cast<const tabular::TablePolicy*>(&policy_)) {
      const State row = *table->index().find(observation);
      seen.visits = table->visits(row);
      const auto first = table->contents().visits.begin() + row * spaces().actions;
      if (!spaces().features.empty()) seen.logged.assign(first, first + spaces().actions);
    }
  }
  return seen;
}

std::string json_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string to_json(const std::vector<StateView>& views, const Spaces& spaces) {
  std::vector<std::string> actions(spaces.actions);
  for (Action a = 0; a < spaces.actions; ++a) actions[a] = json_text(spaces.action_label(a));
  std::vector<std::string> states;
  for (const StateView& view : views) {
    std::vector<std::string> q, logged;
    for (Action a = 0; a < spaces.actions; ++a) {
      if (view.q[a] != rules::no_value) q.push_back(actions[a] + ":" + json_number(view.q[a]));
      if (!view.logged.empty()) logged.push_back(fmt::format("{}:{}", actions[a], view.logged[a]));
    }
    const std::string visits =
        logged.empty() ? "" : fmt::format(R"(,"visits":{{{}}})", fmt::join(logged, ","));
    states.push_back(fmt::format(R"({{"state":{},"value":{},"action":{},"q":{{{}}}{}}})",
                                 json_text(view.label), json_number(view.value),
                                 view.action ? actions[*view.action] : "null", fmt::join(q, ","),
                                 visits));
  }
  return fmt::format(R"({{"states":[{}]}})", fmt::join(states, ","));
}

}  // namespace qlearn::present
