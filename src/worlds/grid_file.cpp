#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/text.hpp"
#include "io/toml.hpp"
#include "worlds/drawing.hpp"
#include "worlds/grid_world.hpp"
#include "worlds/readers.hpp"

namespace qlearn::worlds {
namespace {

using Keys = std::map<std::string, const toml::node*, std::less<>>;

class GridFile {
 public:
  explicit GridFile(const std::string& name) { world_.name = name; }

  GridWorld read(const toml::table& file, std::string_view legend) {
    const Keys keys =
        keys_of(file, {"map", "cells", "gamma", "step_reward", "slip", "blocked", "title"});
    world_.traits.gamma = number(keys, "gamma", 0, 1).value_or(world_.traits.gamma);
    world_.step_reward = reward(keys, "step_reward").value_or(0);
    world_.slip = number(keys, "slip", 0, 1).value_or(0);
    if (keys.contains("blocked")) read_blocked(*keys.at("blocked"));
    if (keys.contains("cells")) read_cells(*keys.at("cells"));
    if (!keys.contains("map")) {
      refuse(R"({} has no map. Draw one, above any [cells], as map = """ ... """)", world_.name);
    }
    legend_.read(legend);
    read_map(*keys.at("map"));
    return std::move(world_);
  }

 private:
  std::string where(const toml::node& node) const {
    return fmt::format("{}, line {}", world_.name, node.source().begin.line);
  }

  /// A table's values by their keys in lower case. An unknown key is refused.
  Keys keys_of(const toml::table& table, std::initializer_list<std::string_view> known) const {
    Keys keys;
    for (const auto& [key, node] : table) {
      std::string name = lowercase(key.str());
      std::ranges::replace(name, '-', '_');
      if (!std::ranges::contains(known, name)) {
        const std::string shown = io::excerpt(key.str());
        refuse("{}: '{}' is not one of {}.{}", where(node), shown,
               fmt::join(std::span(known), ", "), did_you_mean(shown, known));
      }
      if (!keys.emplace(name, &node).second) refuse("{}: {} is given twice", where(node), name);
    }
    return keys;
  }

  std::optional<double> number(const Keys& keys, const char* key, double low, double high) const {
    if (!keys.contains(key)) return std::nullopt;
    const toml::node& node = *keys.at(key);
    const auto value = node.is_string() ? to_number(node.as_string()->get()) : node.value<double>();
    if (!value || std::isnan(*value) || *value < low || *value > high) {
      refuse("{}: {} must be a number from {:g} to {:g}", where(node), key, low, high);
    }
    return value;
  }

  std::optional<double> reward(const Keys& keys, const char* key) const {
    return number(keys, key, -1e30, 1e30);
  }

  bool flag(const Keys& keys, const char* key) const {
    if (!keys.contains(key)) return false;
    const toml::node& node = *keys.at(key);
    if (!node.is_boolean()) refuse("{}: {} must be true or false, unquoted", where(node), key);
    return node.as_boolean()->get();
  }

  void read_blocked(const toml::node& node) {
    const std::string word = lowercase(trim(node.value_or(std::string_view())));
    if (word != "forbidden" && word != "bump") {
      refuse(R"({}: blocked must be "forbidden" or "bump")", where(node));
    }
    world_.bump = word == "bump";
  }

  void read_cells(const toml::node& node) {
    const toml::table* cells = node.as_table();
    if (cells == nullptr) refuse("{}: cells must be a table, headed [cells]", where(node));
    for (const auto& [key, value] : *cells) {
      if (!value.is_table()) {
        refuse(
            "{}: '{}' must be a cell such as {{ reward = 1, end = true }}. Other keys go above "
            "[cells]",
            where(value), io::excerpt(key.str()));
      }
      const Keys keys = keys_of(*value.as_table(), {"reward", "end", "to_start"});
      const Cell cell{reward(keys, "reward"), flag(keys, "end"), flag(keys, "to_start")};
      if (cell.end && cell.to_start) {
        refuse("{}: a cell cannot both end the episode and lead to the start", where(value));
      }
      const char letter = letter_for(key.str(), *cells, value);
      world_.cells[letter] = cell;
      legend_.define(key.str(), letter);
    }
  }

  /// The one character that the grid keeps for a symbol: the symbol itself, where it can be.
  char letter_for(std::string_view key, const toml::table& cells, const toml::node& node) const {
    if (trim(key).empty() || key == "#") {
      refuse("{}: '#' is always a wall and a space always free. Use another symbol", where(node));
    }
    if (key == "g" && !cells.contains("G")) return symbol::goal;
    if (key == "s" && !cells.contains("S")) return symbol::start;
    if (key.size() == 1 && std::isgraph(static_cast<unsigned char>(key[0])) != 0) return key[0];
    for (const char spare : std::string_view("ABCDEFHIJKLMNOPQRTUVWXYZabcdefhijklmnopqrtuvwxyz")) {
      if (!cells.contains({&spare, 1}) && !world_.cells.contains(spare)) return spare;
    }
    refuse("{}: there are more kinds of cell than letters to show them with", where(node));
  }

  void read_map(const toml::node& node) {
    std::string text = node.value_or(std::string());
    if (const toml::array* rows = node.as_array(); rows && rows->is_homogeneous<std::string>()) {
      for (const toml::node& row : *rows) text.append(row.as_string()->get()).push_back('\n');
    } else if (!node.is_string()) {
      refuse(R"({}: map must be text between """ marks, or a list of rows)", where(node));
    }
    // Counted from the closing quotes, since TOML drops a line break after the opening ones.
    const toml::source_region& source = node.source();
    const std::size_t breaks = std::ranges::count(text, '\n');
    const std::size_t first =
        source.end.line - std::min<std::size_t>(breaks, source.end.line - source.begin.line);
    constexpr auto remedy = "Define each symbol under [cells], as in P = { reward = -50 }";
    world_.grid = read_drawing(io::Lines(text, first), legend_,
                               {.name = world_.name, .remedy = remedy, .has_captions = false});
  }

  GridWorld world_;
  Legend legend_;
};

}  // namespace

WorldSpec read_grid(std::string_view content, const std::string& name, const Settings& settings) {
  Settings rest = settings;
  const std::string legend = std::exchange(rest.legend, std::nullopt).value_or("");
  return compile(GridFile(name).read(io::parse_toml(content, name), legend), rest);
}

}  // namespace qlearn::worlds
