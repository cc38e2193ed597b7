#include "fuzz.hpp"

#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>

#include "io/safetensors.hpp"
#include "qlearn/error.hpp"

namespace qlearn::fuzz {
namespace {

auto chosen_target() {
  const std::map<std::string_view, void (*)(std::string_view)> targets{{"maze", maze},
                                                                       {"grid", grid},
                                                                       {"mdp", mdp},
                                                                       {"log", log},
                                                                       {"settings", settings},
                                                                       {"policy", policy},
                                                                       {"checkpoint", checkpoint}};
  const char* name = std::getenv("QLEARN_TARGET");
  if (name == nullptr || !targets.contains(name)) throw Error("QLEARN_TARGET must name a target");
  return targets.at(name);
}

}  // namespace

Settings take_settings(std::string_view& input) {
  Settings given;
  while (input.starts_with('!') && input.find('\n') != std::string_view::npos) {
    const std::string_view line = input.substr(1, input.find('\n') - 1);
    input.remove_prefix(line.size() + 2);
    const std::string_view name = line.substr(0, line.find('='));
    // A start may name a file, and no file is to be read here.
    if (name == "start" && line.find_first_of("./") != std::string_view::npos) continue;
    given.set(name, line.substr(name.size() + (name == line ? 0 : 1)));
  }
  return given;
}

std::string resealed(std::string_view file) {
  const auto contents = io::Safetensors::parse(std::as_bytes(std::span(file)));
  std::string header, whole;
  for (const std::string_view piece : contents.pieces(header)) whole += piece;
  return whole;
}

}  // namespace qlearn::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = qlearn::fuzz::chosen_target();
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const qlearn::InputError&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
