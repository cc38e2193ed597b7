#include "run/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "qlearn/random.hpp"
#include "worlds/model.hpp"

namespace qlearn::run {

bool may_change_on_resume(const Field& field) {
  constexpr auto names = std::to_array<std::string_view>(
      {"steps", "episodes", "stop_at", "eval_episodes", "checkpoint_every", "out", "resume",
       "record", "threads", "ray", "device", "precision"});
  return std::ranges::contains(names, field.name);
}

std::uint64_t fingerprint_of(const WorldSpec& world, const Settings& stored) {
  std::uint64_t hash = 0;
  const auto add = [&](double number) {
    hash = Random(hash ^ std::bit_cast<std::uint64_t>(number)).bits();
  };
  add(static_cast<double>(world.spaces.states));
  add(world.spaces.size);
  add(world.spaces.actions);
  add(*stored.gamma);
  add(static_cast<double>(*stored.algo));
  if (!world.model) return hash;
  for (const Model::Outcome& outcome : world.model->outcomes()) {
    add(outcome.probability);
    add(outcome.reward);
    add(outcome.terminated ? -1.0 : outcome.next);
  }
  for (const Model::Start& start : world.model->starts()) add(start.state + start.probability);
  return hash;
}

}  // namespace qlearn::run
