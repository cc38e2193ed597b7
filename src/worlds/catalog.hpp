#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::worlds {

struct BuiltIn {
  std::string_view name;
  std::string_view summary;
  WorldSpec (*make)(const Settings& settings);
};

std::span<const BuiltIn> built_in();

/// The built-in world or world file that `name` means, shaped by the world settings; nothing if it
/// is neither. A world setting that this world does not use is refused.
std::optional<WorldSpec> find(std::string_view name, Settings settings);

}  // namespace qlearn::worlds
