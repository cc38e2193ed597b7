#include "io/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::io {
namespace {

using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

std::string last_error() {
  return std::generic_category().message(errno);
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes) {
  const auto check_size = [&](std::size_t bytes) {
    if (bytes <= most_bytes) return;
    refuse("{} is larger than the limit of {} bytes", path.string(), with_commas(most_bytes));
  };
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse("cannot read {}: {}", path.string(), last_error());
  std::string content;
  if (std::filesystem::is_regular_file(path)) {
    check_size(std::filesystem::file_size(path));
    content.reserve(std::filesystem::file_size(path));
  }
  std::array<char, 1U << 16U> block;
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    content.append(block.data(), got);
    check_size(content.size());
  }
  if (std::ferror(file.get()) != 0) refuse("cannot read {}: {}", path.string(), last_error());
  return content;
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse("cannot read {}: {}", path.string(), last_error());
  const std::size_t size = std::filesystem::file_size(path);
  if (size == 0) return;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) refuse("cannot read {}: {}", path.string(), last_error());
  bytes_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void write_file(const std::filesystem::path& path, std::span<const std::string_view> pieces) {
  const std::string partial = path.string() + ".partial";
  const File file(std::fopen(partial.c_str(), "wb"));
  bool good = file != nullptr;
  for (const std::string_view piece : pieces) {
    good = good && (piece.empty() || std::fwrite(piece.data(), piece.size(), 1, file.get()) == 1);
  }
  if (good && std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
      std::rename(partial.c_str(), path.c_str()) == 0) {
    return;
  }
  const std::string reason = last_error();
  std::remove(partial.c_str());
  fail("cannot write {}: {}", path.string(), reason);
}

void write_new_file(const std::filesystem::path& path,
                    const std::function<void(std::ostream&)>& write) {
  if (!File(std::fopen(path.c_str(), "wbx"))) {
    if (errno != EEXIST) refuse("cannot write {}: {}", path.string(), last_error());
    refuse("{} exists already, and nothing is ever overwritten. Choose another name",
           path.string());
  }
  try {
    std::ofstream out(path, std::ios::binary);
    write(out);
    out.close();
    if (!out) fail("cannot write {}: {}", path.string(), last_error());
  } catch (...) {
    std::remove(path.c_str());
    throw;
  }
}

}  // namespace qlearn::io
