#include "worlds/legend.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "worlds/grid_world.hpp"

namespace qlearn::worlds {
namespace {

constexpr auto roles = std::to_array<std::pair<std::string_view, char>>({
    {"wall", symbol::wall},
    {"free", symbol::free},
    {"start", symbol::start},
    {"goal", symbol::goal},
});

}  // namespace

Legend::Legend() {
  for (const auto& [role, cell] : roles) define({&cell, 1}, cell);
}

void Legend::define(std::string_view symbol, char cell) {
  if (symbol.size() == 1) {
    bytes_[static_cast<unsigned char>(symbol[0])] = cell;
  } else {
    longer_[lowercase(symbol)] = cell;
  }
}

void Legend::read(std::string_view setting) {
  std::map<std::string_view, char> given;
  for (std::string_view rest = trim(setting); !rest.empty();) {
    // The symbol is at least one character long, so that ',' and '=' can be symbols too.
    const std::size_t equals = std::min(rest.find('=', 1), rest.size());
    const std::size_t end = std::min(rest.find(',', equals), rest.size());
    const std::string_view entry = rest.substr(0, end);
    const std::string_view symbol = trim(entry.substr(0, equals));
    const std::string role = lowercase(trim(entry.substr(std::min(equals + 1, end))));
    const auto found = std::ranges::find(roles, role, [](const auto& pair) { return pair.first; });
    if (found == roles.end() || (symbol.empty() && role != "free")) {
      refuse(
          "the legend cannot hold '{}'. Write SYMBOL=wall, free, start or goal, as in "
          "'A=start,B=goal,*=wall'; a space is always free",
          entry);
    }
    if (given.emplace(symbol, found->second).first->second != found->second) {
      refuse("the legend gives '{}' two meanings. Keep one", symbol);
    }
    if (!symbol.empty()) define(symbol, found->second);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

std::optional<char> Legend::find(std::string_view symbol) const {
  if (symbol.size() != 1) {
    const auto found = longer_.find(lowercase(symbol));
    return found == longer_.end() ? std::nullopt : std::optional(found->second);
  }
  const auto byte = static_cast<unsigned char>(symbol[0]);
  if (bytes_[byte] != 0) return bytes_[byte];
  const char other = bytes_[std::isupper(byte) != 0 ? std::tolower(byte) : std::toupper(byte)];
  return other == 0 ? std::nullopt : std::optional(other);
}

}  // namespace qlearn::worlds
