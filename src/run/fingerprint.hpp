#pragma once

#include <cstdint>

#include "core/fields.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// Whether a resumed run may set this anew. Such a setting has no bearing on what a step learns.
bool may_change_on_resume(const Field& field);

/// A hash of all that a checkpoint depends on, to tell if a file was edited since.
std::uint64_t fingerprint_of(const WorldSpec& world, const Settings& stored);

}  // namespace qlearn::run
