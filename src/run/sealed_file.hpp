#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/tensor.hpp"
#include "io/safetensors.hpp"

namespace qlearn::run {

/// The version of everything in a run folder. docs/run-folder.md says what each version holds.
inline constexpr int format_version = 1;

/// Starts a safetensors file that says what it is: `format` is "policy", "checkpoint" or "history".
io::Safetensors new_sealed_file(std::string_view format);

/// Refuses a file of another kind, from a newer version, or damaged in any way.
io::Safetensors open_sealed_file(std::span<const std::byte> bytes, std::string_view format);

/// The whole file, once `tensors` are added to it.
std::vector<std::byte> sealed_bytes(io::Safetensors file, const Tensors& tensors);
Tensors tensors_in(const io::Safetensors& file);

}  // namespace qlearn::run
