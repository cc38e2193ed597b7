#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "io/folder_lock.hpp"
#include "qlearn/archive.hpp"
#include "qlearn/run.hpp"
#include "run/settings_file.hpp"

namespace qlearn::run {

/// The file that marks a folder of many runs.
inline constexpr std::string_view sweep_plan_name = "sweep.toml";

/// A run folder that this process alone may write.
class Folder {
 public:
  enum class Use : std::uint8_t { create, resume };

  /// To create, the folder must be new or empty.
  Folder(const std::filesystem::path& path, Use use);

  void write_settings(const Run& run) const;
  void write_policy(const Policy& policy) const;
  /// Writes those that are not empty.
  void write_records(const Records& records) const;
  /// All three.
  void write(const Run& run) const;

  void write_checkpoint(const Archive& archive) const;
  /// Calls `restore` with the checkpoint, if there is one.
  void read_checkpoint(const std::function<void(Archive&)>& restore) const;

 private:
  std::filesystem::path path_;
  io::FolderLock lock_;
};

/// Makes the folder, unless it is there.
std::filesystem::path created(std::filesystem::path folder);

/// Refuses a folder that holds anything.
void check_is_vacant(const std::filesystem::path& folder);

/// Nothing if no run was started there.
std::optional<SettingsFile> stored_settings(const std::filesystem::path& folder);
bool has_checkpoint(const std::filesystem::path& folder);
Run read_run(const std::filesystem::path& folder);
/// The folder itself and those below it, as far as they hold a policy. `run-2` precedes `run-10`.
std::vector<std::filesystem::path> find_runs(const std::filesystem::path& folder);

/// Creates the first free one of `parent/WORLD-1`, `parent/WORLD-2` and so on.
std::filesystem::path new_folder(const std::filesystem::path& parent, std::string_view world);

}  // namespace qlearn::run
