#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/safetensors.hpp"
#include "qlearn/error.hpp"

/// A target defines `fuzz`. It may refuse an input; any other exception or fault is a finding.
void fuzz(std::string_view input);

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const qlearn::InputError&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}

/// The file with a checksum that fits, so that a mutation gets past that check.
inline std::string resealed(std::string_view file) {
  const auto contents = qlearn::io::Safetensors::parse(std::as_bytes(std::span(file)));
  std::string header, whole;
  for (const std::string_view piece : contents.pieces(header)) whole += piece;
  return whole;
}
