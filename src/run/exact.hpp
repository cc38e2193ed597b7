#pragma once

#include <memory>
#include <optional>

#include "core/learner.hpp"
#include "plan/plan.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// The best value of the start. Nothing unless the world's model is known, and quick enough to
/// solve beside every run. Refuses a model that has no finite optimum.
std::optional<double> optimal_start_value(const WorldSpec& world, double gamma);

ActionSet allowed_in(const Model& model, State state);

/// What the policy earns from the start, if that is quick to find, and what it expects to.
std::optional<double> true_start_value(const Policy& policy, const Model& model, double gamma);
double learned_start_value(const Policy& policy, const Model& model);

/// Refuses a run in which a table's floats could not tell the shortest way from a longer one.
void check_floats_suffice(const WorldSpec& world, double gamma);

std::shared_ptr<const StoredPolicy> policy_of(const plan::Solution& solution,
                                              const WorldSpec& world);

}  // namespace qlearn::run
