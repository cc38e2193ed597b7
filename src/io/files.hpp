#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

namespace qlearn::io {

/// A whole file. One that is missing, unreadable or larger than `most_bytes` is refused by name.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes);

/// A whole file as a view of the system's own cache of it, which takes none of our memory.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

/// Replaces or creates a file so that, whatever happens, it is either as before or complete.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> pieces);

inline void write_file(const std::filesystem::path& path, std::string_view content) {
  write_file(path, std::span(&content, 1));
}

/// Streams into a file that does not exist yet, and takes the file back if `write` fails.
void write_new_file(const std::filesystem::path& path,
                    const std::function<void(std::ostream&)>& write);

}  // namespace qlearn::io
