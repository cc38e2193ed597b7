#pragma once

#include <memory>

#include "core/learner.hpp"
#include "plan/plan.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// Whether the world's model is known, and small enough to solve beside every run.
bool can_be_scored_exactly(const WorldSpec& world);

ActionSet allowed_in(const Model& model, State state);

/// What the policy earns from the start, and what it expects to.
double true_start_value(const Policy& policy, const Model& model, double gamma);
double learned_start_value(const Policy& policy, const Model& model);

/// Refuses a run in which a table's floats could not tell the shortest way from a longer one.
void check_floats_suffice(const WorldSpec& world, double gamma);

std::shared_ptr<const StoredPolicy> policy_of(const plan::Solution& solution,
                                              const WorldSpec& world);

}  // namespace qlearn::run
