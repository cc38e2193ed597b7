#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/folder_lock.hpp"
#include "qlearn/sweep.hpp"
#include "run/settings_file.hpp"

namespace qlearn::run {

/// The parent of many run folders, which this process alone may write.
class SweepFolder {
 public:
  /// Records the plan in `plan.settings.out`, which must be new or empty unless it is resumed.
  SweepFolder(SettingsFile plan, bool is_resumed);
  SweepFolder(const SweepFolder&) = delete;
  SweepFolder& operator=(const SweepFolder&) = delete;
  /// Takes a new plan back if no run ever began, so that a mended command finds the folder free.
  ~SweepFolder();

  void write_summary(const Sweep& sweep) const;

 private:
  std::filesystem::path path_;
  bool is_new_;
  bool was_there_;
  io::FolderLock lock_;
};

/// The plan in the folder that `settings` ask to resume, if they do and there is one.
std::optional<SettingsFile> plan_to_resume(const Settings& settings);

/// What the folder `settings.out` holds of the run with these settings. A run that is yet to reach
/// the length that they ask for has no mean.
SeedRun read_seed_run(const Settings& settings);

/// One JSON object, as summary.json holds it.
std::string to_json(const Sweep& sweep);

}  // namespace qlearn::run
