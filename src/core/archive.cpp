#include "qlearn/archive.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace qlearn {

std::span<const std::byte> Archive::find(std::string_view name) const {
  const auto entry = entries_.find(prefix_ + std::string(name));
  if (entry == entries_.end()) refuse("the saved state lacks '{}{}'", prefix_, name);
  return entry->second;
}

bool Archive::has(std::string_view name) const {
  return !restoring_ || entries_.contains(prefix_ + std::string(name));
}

void Archive::bytes(std::string_view name, std::span<std::byte> memory) {
  if (!restoring_) {
    entries_.emplace(prefix_ + std::string(name), memory);
    return;
  }
  const auto saved = find(name);
  if (saved.size() != memory.size()) {
    refuse("the saved '{}{}' has {} bytes where this run needs {}", prefix_, name, saved.size(),
           memory.size());
  }
  std::ranges::copy(saved, memory.begin());
}

}  // namespace qlearn
