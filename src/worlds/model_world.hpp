#pragma once

#include <string>

#include "qlearn/world.hpp"
#include "worlds/model.hpp"

namespace qlearn::worlds {

/// The task that samples `model`. Whether it is masked and deterministic, and its best rewards,
/// are read from the model; the rest of `spaces` and `traits` is kept.
WorldSpec from_model(std::string name, Spaces spaces, Traits traits, Model model);

}  // namespace qlearn::worlds
