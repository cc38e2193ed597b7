#pragma once

#include <filesystem>

namespace qlearn::io {

/// The sole right to write in a folder. The system frees it even if the process is killed.
class FolderLock {
 public:
  /// Refuses a folder that is locked already, or that cannot be written.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace qlearn::io
