#include "run/combinations.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"

namespace qlearn::run {
namespace {

constexpr std::size_t most_combinations = 10'000;

/// One setting, and the values that it is to take.
struct Axis {
  const Field* field;
  std::vector<std::string> values;
};

const Field& field_to_vary(std::string_view name) {
  constexpr auto fixed =
      std::to_array<std::string_view>({"seeds", "vary", "out", "resume", "record", "init_from",
                                       "checkpoint_every", "threads", "workers", "ray"});
  const Field& field = find_field(name);
  if (field.name == "seed") refuse("a sweep varies the seed by itself. Set seeds to their count");
  if (std::ranges::contains(fixed, field.name) || field.group == Field::Group::log)
    refuse("a sweep cannot vary {}", field.name);
  return field;
}

void add_value(Axis& axis, std::string_view typed) {
  Settings scratch;
  axis.field->read(scratch, typed);
  std::string value = *axis.field->text(scratch);
  std::ranges::replace(value, ',', 'x');
  if (std::ranges::contains(axis.values, value)) {
    refuse("vary names {}={} twice.{}", axis.field->name, value,
           axis.field->holds<std::vector<int>>() ? " Write several layers or bins as 64x64" : "");
  }
  axis.values.push_back(std::move(value));
}

/// Whether the text before a piece's '=' names a setting, and not an argument of the world.
bool starts_axis(std::string_view name, const std::vector<Axis>& axes) {
  if (axes.empty() || axes.back().field->name != "world_arg") return true;
  return std::ranges::contains(fields(), name, &Field::name);
}

std::vector<Axis> axes_of(std::string_view vary) {
  std::vector<Axis> axes;
  for (const std::string_view line : split(vary, "\n")) {
    bool is_first = true;
    for (std::string_view piece : split(line, ",")) {
      const std::size_t equals = piece.find('=');
      const std::string_view name = trim(piece.substr(0, equals));
      if (equals != std::string_view::npos && (is_first || starts_axis(name, axes))) {
        const Field& field = field_to_vary(name);
        if (std::ranges::contains(axes, &field, &Axis::field))
          refuse("vary names {} twice. List all its values at once", field.name);
        axes.push_back({&field});
        piece.remove_prefix(equals + 1);
      } else if (is_first) {
        refuse("vary must be KEY=A,B,C, as in gamma=0.9,0.99, not '{}'", line);
      }
      add_value(axes.back(), piece);
      is_first = false;
    }
  }
  return axes;
}

}  // namespace

std::vector<Combination> combinations_of(const Settings& settings) {
  std::vector<Combination> all(1);
  if (!settings.vary) return all;
  for (const auto& [field, values] : axes_of(*settings.vary)) {
    if (all.size() * values.size() > most_combinations)
      refuse("a sweep takes at most {} combinations. Vary fewer", with_commas(most_combinations));
    std::vector<Combination> longer;
    for (const Combination& shorter : all) {
      for (const std::string& value : values)
        longer.emplace_back(shorter).push_back({std::string(field->name), value});
    }
    all = std::move(longer);
  }
  return all;
}

Settings with_combination(Settings settings, const Combination& combination) {
  for (const auto& [name, value] : combination) {
    const bool adds_argument = name == "world_arg" && settings.world_arg;
    settings.set(name, adds_argument ? *settings.world_arg + ',' + value : value);
  }
  return settings;
}

std::string label_of(const Combination& combination) {
  std::string label;
  for (const auto& [name, value] : combination)
    label += fmt::format("{}{}={}", label.empty() ? "" : " ", name, value);
  return label;
}

std::string folder_name(const Combination& combination, std::int64_t seed) {
  std::string folder;
  for (const auto& [name, value] : combination) {
    folder += name + '-';
    for (const unsigned char c : value) {
      const bool is_safe = (c < 128 && std::isalnum(c) != 0) || c == '.' || c == '-';
      folder += is_safe ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    folder += '_';
  }
  return fmt::format("{}seed-{}", folder, seed);
}

}  // namespace qlearn::run
