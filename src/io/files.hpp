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

/// Replaces or creates a file so that, whatever happens, it is either as before or complete.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> pieces);

inline void write_file(const std::filesystem::path& path, std::string_view content) {
  write_file(path, std::span(&content, 1));
}

/// Streams into a file that does not exist yet, and takes the file back if `write` fails.
void write_new_file(const std::filesystem::path& path,
                    const std::function<void(std::ostream&)>& write);

}  // namespace qlearn::io
