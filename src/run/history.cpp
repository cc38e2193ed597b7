#include "run/history.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "rules/row.hpp"
#include "run/atlas.hpp"
#include "run/sealed_file.hpp"
#include "worlds/model.hpp"

namespace qlearn::run {

std::string Frames::bytes() const {
  if (steps.empty()) return "";
  const Tensors tensors{
      {"steps", Tensor::of(steps, {steps.size()})},
      {"values", Tensor::of(values, {steps.size(), values.size() / steps.size()})}};
  const auto file = sealed_bytes(new_sealed_file("history"), tensors);
  return {reinterpret_cast<const char*>(file.data()), file.size()};
}

Frames Frames::parse(std::string_view bytes, std::size_t places) {
  if (bytes.empty()) return {};
  const Tensors tensors = tensors_in(open_sealed_file(std::as_bytes(std::span(bytes)), "history"));
  const std::size_t count = find_tensor(tensors, "steps").bytes.size() / sizeof(std::uint64_t);
  return {read_tensor<std::uint64_t>(tensors, "steps", {count}),
          read_tensor<float>(tensors, "values", {count, places})};
}

History::History(const WorldSpec& world) : q_(world.spaces.actions) {
  if (!world.spaces.grid || !world.model) return;
  for (const Atlas::Place& place : Atlas::of_grid(*world.spaces.grid).places) {
    Mask::Word allowed = 0;
    for (Action a = 0; a < world.spaces.actions && place.symbol != '#'; ++a) {
      if (world.model->allows(place.state, a)) allow({&allowed, 1}, a);
    }
    places_.push_back({place.state, allowed});
  }
  next_due_ = 0;
}

void History::record_if_due(Learner& learner, std::int64_t steps) {
  if (steps < next_due_) return;
  const std::int64_t count = std::ssize(places_);
  next_due_ = steps + std::max(steps / 7, count <= 256 ? 1 : 64 * count);

  std::vector<float>& values = frames_.values;
  for (const auto& [state, allowed] : places_) {
    if (allowed != 0) learner.q_values(state, q_);
    values.push_back(allowed == 0 ? NAN : rules::best_value({q_}, Mask(&allowed)));
  }
  // Bytes are compared because NaN equals nothing.
  const float* newest = &*(values.end() - count);
  const bool is_repeat =
      !frames_.steps.empty() && std::ranges::equal(std::as_bytes(std::span(newest - count, count)),
                                                   std::as_bytes(std::span(newest, count)));
  if (!is_repeat) frames_.steps.push_back(steps);
  values.resize(frames_.steps.size() * count);
}

void History::keep(Archive& archive) {
  archive("next_due", next_due_);
  archive.resizable("steps", frames_.steps);
  frames_.values.resize(frames_.steps.size() * places_.size());
  archive("values", frames_.values);
}

}  // namespace qlearn::run
