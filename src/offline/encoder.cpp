#include "offline/encoder.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/text.hpp"
#include "offline/cells.hpp"

namespace qlearn::offline {
namespace {

/// A label as the parts that its commas, or a vector's brackets, make of it.
std::vector<std::string> parts_of(std::string_view label) {
  std::vector<std::string_view> pieces;
  if (!split_vector(label, pieces)) pieces = split(label, ",");
  return {pieces.begin(), pieces.end()};
}

std::string key_of_parts(std::vector<std::string> parts) {
  for (std::string& part : parts) part = label_key(part);
  return joined_label(parts);
}

void add_doubt(Case& found, const std::string& doubt) {
  found.doubts += (found.doubts.empty() ? "" : "; ") + doubt;
}

}  // namespace

void append_inputs(std::span<const Feature> features, std::span<const float> parts,
                   std::vector<float>& inputs) {
  for (std::size_t i = 0; i < features.size(); ++i) {
    const Feature& feature = features[i];
    const std::size_t first = inputs.size();
    inputs.resize(first + feature.inputs());
    if (!feature.categories.empty()) {
      inputs[first + std::lround(parts[i])] = 1;
    } else {
      inputs[first] = parts[i] == gap ? feature.mean : parts[i];
      if (parts[i] == gap) inputs[first + 1] = 1;
    }
  }
}

void append_input_labels(const Feature& feature, std::vector<std::string>& labels) {
  for (const std::string& category : feature.categories)
    labels.push_back(fmt::format("{}={}", feature.name(), category));
  if (feature.categories.empty()) labels.push_back(feature.name());
  if (labels.back() == feature.name() && feature.has_gaps)
    labels.push_back(fmt::format("{}={}", feature.name(), missing_label));
}

std::size_t count_parts(const Spaces& spaces) {
  return spaces.features.empty() ? std::max(spaces.size, 1) : spaces.features.size();
}

std::vector<std::string> spell(const Spaces& spaces, Observation observation) {
  if (spaces.size == 0) return {spaces.state_label(observation.state)};
  std::vector<std::string> parts;
  std::span<const float> rest = observation.values;
  for (const Feature& feature : spaces.features) {
    const auto own = rest.first(feature.inputs());
    rest = rest.subspan(own.size());
    if (!feature.categories.empty()) {
      parts.push_back(feature.categories[std::ranges::max_element(own) - own.begin()]);
    } else {
      parts.push_back(feature.has_gaps && own[1] != 0 ? "" : fmt::to_string(own[0]));
    }
  }
  for (const float value : rest) parts.push_back(fmt::to_string(value));
  return parts;
}

std::optional<Observation> Case::observation() const {
  if (state) return *state;
  return inputs.empty() ? std::nullopt : std::optional<Observation>(inputs);
}

Encoder::Encoder(const Spaces& spaces) : spaces_(spaces) {
  for (const Feature& feature : spaces.features) categories_.emplace_back(feature.categories);
  for (State state = 0; const std::string& label : spaces.state_labels) {
    exact_.emplace(digest_of(label), state);
    alike_.emplace(digest_of(key_of_parts(parts_of(label))), state++);
  }
}

Case Encoder::encode(std::span<const std::string> parts) const {
  if (spaces_.size == 0) return find_state(parts);
  const std::size_t count = count_parts(spaces_);
  const std::vector<std::string> pieces =
      parts.size() == 1 && count > 1 ? parts_of(parts[0]) : std::vector<std::string>();
  if (!pieces.empty()) parts = pieces;
  if (parts.size() != count) refuse("a state has {} parts, not {}", count, parts.size());

  Case found;
  std::vector<float> values;
  for (std::size_t i = 0; i < count; ++i) values.push_back(read_part(i, parts[i], found));
  if (std::ranges::any_of(values, [](float value) { return std::isnan(value); })) return found;
  if (spaces_.features.empty()) found.inputs = values;
  append_inputs(spaces_.features, values, found.inputs);
  return found;
}

Case Encoder::find_state(std::span<const std::string> parts) const {
  Case found;
  const std::string key = key_of_parts(parts.size() == 1 ? parts_of(parts[0])
                                                         : std::vector(parts.begin(), parts.end()));
  if (spaces_.state_labels.empty()) {
    found.state = spaces_.find_state(key);
  } else if (const auto exact = exact_.find(digest_of(joined_label(parts)));
             exact != exact_.end()) {
    found.state = exact->second;
  } else if (const auto alike = alike_.find(digest_of(key)); alike != alike_.end()) {
    found.state = alike->second;
  }
  if (!found.state) found.doubts = "this state is not in the log";
  return found;
}

/// NaN for what the log never held.
float Encoder::read_part(std::size_t index, const std::string& text, Case& found) const {
  const Feature* feature = spaces_.features.empty() ? nullptr : &spaces_.features[index];
  const auto name = [&] { return feature != nullptr ? feature->name() : std::to_string(index); };
  if (feature != nullptr && !feature->categories.empty()) {
    const auto category = categories_[index].find(text);
    if (!category) add_doubt(found, fmt::format("{} '{}' is not in the log", name(), text));
    return category ? static_cast<float>(*category) : NAN;
  }
  if (is_missing(text)) {
    if (feature != nullptr && feature->has_gaps) return gap;
    add_doubt(found, fmt::format("{} is never missing in the log", name()));
    return NAN;
  }
  const auto number = to_number(text) ? to_number(text) : to_number(label_key(text));
  if (!number || std::abs(*number) > 1e30) {
    refuse("part '{}' of the state must be a number, not '{}'", io::excerpt(name()),
           io::excerpt(text));
  }
  const auto amount = static_cast<float>(*number);
  if (feature != nullptr && (amount < feature->low || amount > feature->high)) {
    found.is_outside = true;
    add_doubt(found, fmt::format("{} is outside the log's range of {} to {}", name(), feature->low,
                                 feature->high));
  }
  return amount;
}

}  // namespace qlearn::offline
