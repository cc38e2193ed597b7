#include <fstream>
#include <vector>

#include "fuzz.hpp"
#include "run/learners.hpp"
#include "run/loop.hpp"
#include "worlds/catalog.hpp"

namespace qlearn::fuzz {
namespace {

struct Saved {
  std::filesystem::path folder;
  Settings settings;
  WorldSpec world;
};

/// The runs that scripts/fuzz left in runs/0, runs/1 and so on.
std::vector<Saved> find_runs() {
  std::vector<Saved> runs;
  while (true) {
    const std::string folder = "runs/" + std::to_string(runs.size());
    const auto stored = run::stored_settings(folder);
    if (!stored) return runs;
    runs.push_back({folder, stored->settings, *worlds::find(stored->world, stored->settings)});
  }
}

}  // namespace

/// The first byte picks a run, and the rest takes the place of its checkpoint.
void checkpoint(std::string_view input) {
  static const std::vector<Saved> runs = find_runs();
  if (input.empty() || input[0] < '0' || input[0] - '0' >= std::ssize(runs)) return;
  const auto& [path, chosen, world] = runs[input[0] - '0'];
  const std::string file = resealed(input.substr(1));
  std::ofstream(path / "checkpoint.safetensors", std::ios::binary) << file;
  const run::Folder folder(path, run::Folder::Use::resume);
  run::Loop(world, chosen, run::make_learner(world.spaces, world.traits, chosen), &folder).resume();
}

}  // namespace qlearn::fuzz
