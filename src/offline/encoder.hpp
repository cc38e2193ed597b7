#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "offline/dictionary.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn::offline {

/// A missing amount.
inline constexpr float gap = -std::numeric_limits<float>::infinity();

/// A network's inputs for one state, which is given as each feature's amount or category's number.
void append_inputs(std::span<const Feature> features, std::span<const float> parts,
                   std::vector<float>& inputs);
void append_input_labels(const Feature& feature, std::vector<std::string>& labels);

/// How many texts spell a state.
std::size_t count_parts(const Spaces& spaces);
/// An observation as texts that an Encoder takes: its amounts and categories, or its one label.
std::vector<std::string> spell(const Spaces& spaces, Observation observation);

/// A state that was spelled out, as a policy takes it.
struct Case {
  /// Nothing if the spaces have no such state or category. It views this object.
  std::optional<Observation> observation() const;

  std::optional<State> state;
  std::vector<float> inputs;
  bool is_outside = false;  ///< An amount lies outside the logged range.
  std::string doubts;       ///< What is unseen or outside, in words.
};

/// Makes observations of new cases, as those of the log were made.
class Encoder {
 public:
  /// `spaces` must outlive it.
  explicit Encoder(const Spaces& spaces);

  /// Takes a text for each part of the state, or one label with commas between the parts.
  /// Refuses another count of parts, and an amount that is not a number.
  Case encode(std::span<const std::string> parts) const;

 private:
  Case find_state(std::span<const std::string> parts) const;
  float read_part(std::size_t index, const std::string& text, Case& found) const;

  const Spaces& spaces_;
  std::vector<Dictionary> categories_;
  DigestMap<State> exact_, alike_;
};

}  // namespace qlearn::offline
