#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/learner.hpp"

namespace qlearn::run {

/// A policy as a safetensors file, with its spaces and labels in the metadata.
std::vector<std::byte> policy_bytes(const StoredPolicy& policy);

/// `name` is what errors call the file.
std::shared_ptr<const StoredPolicy> parse_policy(std::span<const std::byte> bytes,
                                                 std::string_view name);

}  // namespace qlearn::run
