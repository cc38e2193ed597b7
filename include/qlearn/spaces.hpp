#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qlearn/mask.hpp"

namespace qlearn {

/// A state's number in a finite world, or any 64-bit key in a keyed one.
using State = std::uint64_t;

/// What an agent sees: a state, or a view of a vector of numbers or of an image's bytes.
struct Observation {
  Observation(std::integral auto number) : state(static_cast<State>(number)) {}
  Observation(const std::convertible_to<std::span<const float>> auto& numbers) : values(numbers) {}
  Observation(const std::convertible_to<std::span<const std::uint8_t>> auto& bytes)
      : pixels(bytes) {}

  State state = 0;
  std::span<const float> values;
  std::span<const std::uint8_t> pixels;
};

/// The shape of an image of bytes: channel by channel, and each channel row by row.
struct Image {
  static constexpr std::size_t max_bytes = 1U << 24U;

  std::size_t bytes() const { return static_cast<std::size_t>(channels) * height * width; }
  std::size_t frame_bytes() const { return bytes() / stack; }

  int channels = 0, height = 0, width = 0;
  /// The channels are those of this many frames, oldest first. Replay stores each frame once.
  int stack = 1;

  bool operator==(const Image&) const = default;
};

enum class Direction : std::uint8_t { up, down, left, right };

/// How the states of a finite world lie in a plane: state = row * columns + column.
struct Grid {
  int rows = 0;
  int columns = 0;
  std::string cells;             ///< One symbol a state: `#` a wall, `.` free, or its own letter.
  std::vector<Direction> moves;  ///< Where each action heads.
  bool names_states = true;      ///< States are labelled `row,col`, and not by number.

  bool operator==(const Grid&) const = default;
};

/// One part of a logged state: a column, or one number of a column that holds vectors.
///
/// A table's state is labelled by its parts, with commas between. A network gets one input for each
/// of a part's categories, or one for its amount and, if it has gaps, another that is 1 in a gap.
struct Feature {
  std::string column;
  int place = -1;  ///< In the column's vectors, from 0; -1 if it holds single values.
  /// The rest is for a network only.
  std::vector<std::string> categories;  ///< Empty for an amount.
  float low = 0, high = 0;              ///< The logged range.
  float mean = 0;                       ///< It stands in for a missing amount.
  bool has_gaps = false;

  std::string name() const;
  int inputs() const;

  bool operator==(const Feature&) const = default;
};

/// The shapes of a world's observations and actions, and their names.
struct Spaces {
  enum class Kind : std::uint8_t { finite, keyed, vector, image };
  static constexpr int max_actions = 65'536;

  /// States numbered from 0.
  static Spaces finite(State states, int actions);
  /// States that are too many to number, or not known beforehand: each is a 64-bit key.
  static Spaces keyed(int actions);
  /// Observations of `size` numbers.
  static Spaces vector(int size, int actions);
  /// Observations that are images.
  static Spaces pixels(Image image, int actions);

  Kind kind = Kind::finite;
  State states = 0;
  std::vector<State>
      factors;  ///< The sizes of a state's parts, if it has any; the last is fastest.
  int size = 0;
  std::vector<float> low, high;  ///< A vector's bounds, if it has any.
  int actions = 0;
  bool masked = false;  ///< Some actions are not allowed in some states.

  std::vector<std::string> state_labels, action_labels, value_labels;  ///< Empty means numbers.
  std::optional<Grid> grid;
  std::optional<Image> image;  ///< Also of a finite world whose grid a network sees as a picture.
  std::vector<Feature> features;  ///< How a log's columns make a state; empty unless from a log.
  std::string encoding;  ///< The caller's note of how it made observations; saved with the policy.

  /// Whether an observation is a state, and not numbers or pixels.
  bool has_states() const { return kind == Kind::finite || kind == Kind::keyed; }

  std::string state_label(State state) const;
  std::string action_label(Action action) const;
  std::optional<State> find_state(std::string_view label) const;

  /// Whether a policy for one can act in the other.
  bool same_shape(const Spaces& other) const;
  /// The shape in words, such as "64 states and 4 actions".
  std::string describe() const;

  /// Throw an InputError that names the fault.
  void check() const;
  void check(Observation observation) const;

  bool operator==(const Spaces&) const = default;
};

}  // namespace qlearn
