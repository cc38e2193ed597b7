#include <stdexcept>

#include "fuzz.hpp"
#include "run/settings_file.hpp"

namespace qlearn::fuzz {

/// What was read must survive being stored in a run folder.
void settings(std::string_view input) {
  const auto file = run::SettingsFile::parse(input, "input");
  try {
    const auto again = run::SettingsFile::parse(file.toml(), "stored");
    if (again.world != file.world || again.settings != file.settings) {
      throw std::logic_error("these settings changed on the way:\n" + file.toml());
    }
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace qlearn::fuzz
