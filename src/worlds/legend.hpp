#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace qlearn::worlds {

/// What each symbol in a drawing stands for, as the one character that a Grid keeps for it.
class Legend {
 public:
  /// Knows `#`, `.`, `S` and `G`.
  Legend();

  void define(std::string_view symbol, char cell);
  /// Defines the symbols of a setting such as "A=start,B=goal,*=wall".
  void read(std::string_view setting);

  /// A letter that is not defined means what its other case does.
  std::optional<char> find(std::string_view symbol) const;

 private:
  std::array<char, 256> bytes_{};  ///< Symbols of one byte; 0 where there is none.
  std::map<std::string, char, std::less<>> longer_;
};

}  // namespace qlearn::worlds
