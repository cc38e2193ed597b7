#pragma once

#include <memory>

#include "core/learner.hpp"
#include "deep/q_network.hpp"

namespace qlearn::deep {

inline constexpr std::string_view policy_kind = "network";

/// The policy that is greedy for this network. It runs on the CPU, in f32.
std::shared_ptr<const StoredPolicy> make_policy(Spaces spaces, QNetwork network, int threads);

}  // namespace qlearn::deep
