#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "qlearn/settings.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn::worlds {

/// Refuses any world setting but those `used`, and says whether one of those is set.
bool accept_only(std::initializer_list<std::string_view> used, std::string_view world,
                 const Settings& settings);

/// The state that the setting called `role` labels. An unknown label is refused.
std::uint32_t state_named(std::string_view label, std::string_view role, std::string_view world,
                          const Spaces& spaces);

}  // namespace qlearn::worlds
