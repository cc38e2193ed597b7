#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "qlearn/sweep.hpp"

namespace qlearn::run {

using Combination = std::vector<Seeds::Varied>;

/// Every combination of the values in `settings.vary`, the last setting's fastest. Where nothing
/// is varied there is one, and it is empty.
std::vector<Combination> combinations_of(const Settings& settings);

/// The settings with the combination's laid over them.
Settings with_combination(Settings settings, const Combination& combination);

/// "alpha=0.1 hidden=64x64".
std::string label_of(const Combination& combination);

/// "alpha-0.1_hidden-64x64_seed-3": a name that is safe anywhere, and that no other run shares.
std::string folder_name(const Combination& combination, std::int64_t seed);

}  // namespace qlearn::run
