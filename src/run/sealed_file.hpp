#pragma once

#include <span>
#include <string_view>

#include "io/safetensors.hpp"

namespace qlearn::run {

/// The version of everything in a run folder. docs/run-folder.md says what each version holds.
inline constexpr int format_version = 1;

/// Starts a safetensors file that says what it is: `format` is "policy" or "checkpoint".
io::Safetensors new_sealed_file(std::string_view format);

/// Refuses a file of another kind, from a newer version, or damaged in any way.
io::Safetensors open_sealed_file(std::span<const std::byte> bytes, std::string_view format);

}  // namespace qlearn::run
