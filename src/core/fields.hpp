#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "qlearn/settings.hpp"

namespace qlearn {

/// A set of algorithms, one bit each.
using Algos = std::uint32_t;

constexpr Algos only(auto... algos) {
  return ((Algos{1} << std::to_underlying(algos)) | ...);
}
inline constexpr Algos all_algos = ~Algos{0};
inline constexpr Algos network_algos = only(Algo::dqn, Algo::pqn);
inline constexpr Algos table_algos = ~network_algos;

constexpr bool is_table(Algo algo) {
  return (only(algo) & table_algos) != 0;
}

/// One value of an enumerated setting.
struct Choice {
  std::string_view name;
  std::string_view summary;
};

/// In the order of the enumeration.
std::span<const Choice> choices(Algo /*kind*/);
std::span<const Choice> choices(Explore /*kind*/);
std::span<const Choice> choices(Loss /*kind*/);
std::span<const Choice> choices(Cnn /*kind*/);
std::span<const Choice> choices(Precision /*kind*/);
std::span<const Choice> choices(Device /*kind*/);

inline std::string_view name_of(auto choice) {
  return choices(choice)[std::to_underlying(choice)].name;
}

/// One setting. Flags, TOML keys, Python keywords, checks and help all come from the list of these.
struct Field {
  template <class... T>
  using MemberOf = std::variant<std::optional<T> Settings::*...>;
  using Member = MemberOf<bool, std::int64_t, double, std::string, std::vector<int>, Algo, Explore,
                          Loss, Cnn, Precision, Device, Schedule, Alpha>;
  enum class Group : std::uint8_t { common, run, exploring, table, network, world, log };
  /// The bounds on each number in the value.
  struct Range {
    double low = -std::numeric_limits<float>::max();
    double high = std::numeric_limits<float>::max();
  };

  std::string_view name;
  Member member;
  Group group;
  std::string_view help;
  std::string_view fallback;  ///< The default, as text; empty where it depends on the world.
  Range range;
  Algos used_by = all_algos;

  template <class T>
  bool holds() const {
    return std::holds_alternative<std::optional<T> Settings::*>(member);
  }

  /// The name as the command line spells it: `--batch-size`.
  std::string flag() const;
  /// The value as text that `read` takes back, if it is set.
  std::optional<std::string> text(const Settings& settings) const;
  void read(Settings& settings, std::string_view text) const;
  void clear(Settings& settings) const;
};

std::span<const Field> fields();

/// Refuses an unknown name, and suggests the nearest. Dashes and underscores are alike.
const Field& find_field(std::string_view name);

/// Refuses a value that is out of range, and a setting that the algorithm, if set, does not use.
void check(const Settings& settings);

/// Fills what is still empty from the list's defaults, for the algorithm and explorer that are set.
Settings with_defaults(Settings settings);

/// `base`, with everything that `top` sets laid over it.
Settings overlay(Settings base, const Settings& top);

inline bool has_large_cnn(const Settings& settings) {
  return settings.cnn.value_or(Cnn::small) != Cnn::small;
}

}  // namespace qlearn
