#pragma once

#include <string_view>

#include "api/worlds.hpp"
#include "qlearn/run.hpp"

namespace qlearn::api {

/// Trains on a world by its name, which may be empty when a run is resumed.
Run train(std::string_view world, const Settings& settings, const Callback& callback,
          const Hooks& hooks);

}  // namespace qlearn::api
