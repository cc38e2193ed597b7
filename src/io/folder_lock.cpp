#include "io/folder_lock.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/fail.hpp"

namespace qlearn::io {

FolderLock::FolderLock(const std::filesystem::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ >= 0 && access(folder.c_str(), W_OK) == 0 &&
      flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
    return;
  }
  const int error = errno;
  if (descriptor_ >= 0) close(descriptor_);
  if (error == EWOULDBLOCK) {
    refuse("another process is writing to {}. Wait for it, or choose another folder",
           folder.string());
  }
  refuse("cannot write to {}: {}", folder.string(), std::generic_category().message(error));
}

FolderLock::~FolderLock() {
  flock(descriptor_, LOCK_UN);  // Closing alone would leave the lock with any forked workers.
  close(descriptor_);
}

}  // namespace qlearn::io
