#include "qlearn/spaces.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/picture.hpp"
#include "core/text.hpp"

namespace qlearn {
namespace {

/// The sizes of the parts that a state's label spells, such as a row and a column.
std::vector<State> label_parts(const Spaces& spaces) {
  if (spaces.grid && spaces.grid->names_states) {
    return {static_cast<State>(spaces.grid->rows), static_cast<State>(spaces.grid->columns)};
  }
  return spaces.factors.empty() ? std::vector{spaces.states} : spaces.factors;
}

std::optional<State> to_key(std::string_view text) {
  State key = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), key);
  return error == std::errc() && end == text.end() ? std::optional(key) : std::nullopt;
}

void check_length(std::string_view what, std::size_t given, std::size_t needed) {
  if (given != 0 && given != needed) refuse("the spaces give {} {}, not {}", given, what, needed);
}

void check_parts(const Spaces& spaces) {
  State left = spaces.states;
  for (const State part : label_parts(spaces))
    left = part != 0 && left % part == 0 ? left / part : 0;
  if (left != 1) refuse("the parts of a state do not multiply to {} states", spaces.states);
  if (const auto& grid = spaces.grid) {
    const State cells = static_cast<State>(grid->rows) * static_cast<State>(grid->columns);
    if (cells != spaces.states || grid->cells.size() != cells ||
        std::ssize(grid->moves) != spaces.actions) {
      refuse("a grid needs one cell for each state and one direction for each action");
    }
  }
}

void check_features(const Spaces& spaces) {
  std::size_t inputs = 0;
  for (int place = -1; const Feature& feature : spaces.features) {
    inputs += feature.inputs();
    if (feature.place < -1 || (feature.place > 0 && feature.place != place + 1))
      refuse("the features of the column '{}' are out of order", feature.column);
    place = feature.place;
  }
  if (spaces.kind == Spaces::Kind::vector) {
    check_length("inputs from features", inputs, spaces.size);
  } else if (inputs > 0 && spaces.state_labels.empty()) {
    refuse("states that are made of features need labels");
  }
}

void check_image(const Spaces& spaces) {
  const Image image = spaces.image.value_or(Image());
  const auto [channels, height, width, stack] = image;
  const double bytes = static_cast<double>(channels) * height * width;
  if (std::min({channels, height, width}) < 1 || bytes > Image::max_bytes) {
    refuse("an image needs 1 to {} bytes, and cannot be {}x{}x{}", with_commas(Image::max_bytes),
           channels, height, width);
  }
  if (stack < 1 || channels % stack != 0) refuse("{} channels are not {} frames", channels, stack);
  const bool is_drawn =
      spaces.kind == Spaces::Kind::finite && spaces.grid && image == image_of(*spaces.grid);
  if (spaces.kind == Spaces::Kind::image ? spaces.grid.has_value() : !is_drawn) {
    refuse("an image must be the observation itself, or else the picture of a grid");
  }
}

}  // namespace

std::string Feature::name() const {
  return place < 0 ? column : fmt::format("{}[{}]", column, place);
}

int Feature::inputs() const {
  if (!categories.empty()) return static_cast<int>(categories.size());
  return has_gaps ? 2 : 1;
}

Spaces Spaces::finite(State states, int actions) {
  return {.kind = Kind::finite, .states = states, .actions = actions};
}

Spaces Spaces::keyed(int actions) {
  return {.kind = Kind::keyed, .actions = actions};
}

Spaces Spaces::vector(int size, int actions) {
  return {.kind = Kind::vector, .size = size, .actions = actions};
}

Spaces Spaces::pixels(Image image, int actions) {
  return {.kind = Kind::image, .actions = actions, .image = image};
}

std::string Spaces::state_label(State state) const {
  if (!state_labels.empty()) return state_labels[state];
  if (kind != Kind::finite) return std::to_string(state);
  std::vector<State> digits = label_parts(*this);
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    const State base = std::exchange(*digit, state % *digit);
    state /= base;
  }
  return fmt::format("{}", fmt::join(digits, ","));
}

std::string Spaces::action_label(Action action) const {
  return action_labels.empty() ? std::to_string(action) : action_labels[action];
}

std::optional<State> Spaces::find_state(std::string_view label) const {
  if (!state_labels.empty()) {
    const auto found = std::ranges::find(state_labels, trim(label));
    if (found == state_labels.end()) return std::nullopt;
    return found - state_labels.begin();
  }
  label = trim(label);
  if (label.starts_with('(') && label.ends_with(')')) label = label.substr(1, label.size() - 2);
  if (kind != Kind::finite) return to_key(label);
  const std::vector<State> parts = label_parts(*this);
  const auto digits = split(label, ",");
  if (digits.size() != parts.size()) return std::nullopt;
  State state = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto digit = to_key(digits[i]);
    if (!digit || *digit >= parts[i]) return std::nullopt;
    state = state * parts[i] + *digit;
  }
  return state;
}

bool Spaces::same_shape(const Spaces& other) const {
  return kind == other.kind && states == other.states && size == other.size &&
         actions == other.actions && (kind != Kind::image || describe() == other.describe());
}

std::string Spaces::describe() const {
  if (kind == Kind::vector) return fmt::format("{} numbers and {} actions", size, actions);
  if (kind == Kind::image) {
    return fmt::format("{}x{}x{} pixels and {} actions", image->channels, image->height,
                       image->width, actions);
  }
  if (kind == Kind::keyed) return fmt::format("keyed states and {} actions", actions);
  return fmt::format("{} states and {} actions", fmt::group_digits(states), actions);
}

void Spaces::check() const {
  if (actions < 1 || actions > max_actions) {
    refuse("a world needs 1 to {} actions, not {}", with_commas(max_actions), actions);
  }
  if (kind == Kind::finite && states == 0) refuse("a finite world needs at least one state");
  if (kind == Kind::vector ? size < 1 : size != 0)
    refuse("an observation cannot hold {} numbers", size);
  check_length("state labels", state_labels.size(), states);
  check_length("action labels", action_labels.size(), actions);
  check_length("value labels", value_labels.size(), size);
  check_length("lower bounds", low.size(), size);
  check_length("upper bounds", high.size(), size);
  if (kind == Kind::finite) check_parts(*this);
  if (kind == Kind::image || image) check_image(*this);
  check_features(*this);
}

void Spaces::check(Observation observation) const {
  if (std::ssize(observation.values) != size) {
    refuse("the observation has {} numbers, but the world has {}", observation.values.size(),
           describe());
  }
  if (observation.pixels.size() != (kind == Kind::image ? image->bytes() : 0)) {
    refuse("the observation has {} bytes, but the world has {}", observation.pixels.size(),
           describe());
  }
  if (kind == Kind::finite && observation.state >= states) {
    refuse("state {} is not among the states 0 to {}", static_cast<std::int64_t>(observation.state),
           states - 1);
  }
  for (int i = 0; i < size; ++i) {
    if (!std::isfinite(observation.values[i])) {
      refuse("number {} of the observation is {}; it must be finite", i, observation.values[i]);
    }
  }
}

}  // namespace qlearn
