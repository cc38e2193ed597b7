#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "qlearn/settings.hpp"

namespace qlearn::run {

/// A TOML file of settings: a run's own record, or one that a user wrote for `--config`.
struct SettingsFile {
  /// `name` is what errors call the file.
  static SettingsFile parse(std::string_view text, std::string_view name);
  static SettingsFile read(const std::filesystem::path& path);
  std::string toml() const;

  std::string world;  ///< May be empty.
  Settings settings;
};

}  // namespace qlearn::run
