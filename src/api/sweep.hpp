#pragma once

#include <cstdint>
#include <string_view>

#include "api/worlds.hpp"
#include "qlearn/sweep.hpp"

namespace qlearn::api {

enum class Many : std::uint8_t { seeds, sweep };

/// Whether the settings ask for many runs, or to resume a folder of many.
bool asks_for_many(const Settings& settings);

/// Refuses the settings about many runs and processes that one run in this world would not heed.
void check_is_for_one_run(const WorldSpec& world, const Settings& settings);

/// Trains on a world by its name, which may be empty when the runs are resumed.
Sweep train_many(Many kind, std::string_view world, const Settings& settings,
                 const SweepCallback& callback, const Hooks& hooks);

}  // namespace qlearn::api
