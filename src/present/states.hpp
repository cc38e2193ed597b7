#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "offline/encoder.hpp"
#include "qlearn/policy.hpp"

namespace qlearn {
class Model;
}

namespace qlearn::present {

/// What a policy makes of one state.
struct StateView {
  std::string label;
  std::optional<float> value;         ///< Absent if the policy knows nothing of the state.
  std::optional<Action> action;       ///< Absent at an end too.
  std::vector<float> q;               ///< -infinity for an action that is not allowed.
  std::uint64_t visits = 0;           ///< Counted only by a table that was learned.
  std::vector<std::uint32_t> logged;  ///< How often a fitted table's log took each action.
  std::string doubts;                 ///< What a fitted policy's log never held.
};

/// Looks at a policy state by state. A network knows nothing of ends and allowed actions, so these
/// come from `model`, which may be null.
class Viewer {
 public:
  Viewer(const Policy& policy, const Model* model) : policy_(policy), model_(model) {}

  const Policy& policy() const { return policy_; }
  const Spaces& spaces() const { return policy_.spaces(); }

  /// The states that the policy acts in. None for observations that are vectors.
  std::vector<State> states() const;
  /// One for each of those.
  std::vector<StateView> views() const;
  StateView view(State state) const;
  /// A state by its label, or a vector as numbers with commas between.
  StateView view(std::string_view text) const;
  StateView view(std::string label, Observation observation) const;
  StateView view(std::string label, const offline::Case& found) const;

 private:
  const Policy& policy_;
  const Model* model_;
};

std::string json_text(const std::string& text);
std::string to_json(const std::vector<StateView>& views, const Spaces& spaces);

}  // namespace qlearn::present
