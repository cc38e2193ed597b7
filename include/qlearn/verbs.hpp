#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qlearn/log.hpp"
#include "qlearn/run.hpp"
#include "qlearn/world.hpp"

namespace qlearn {

std::string_view version();

/// A built-in world or a world file, shaped by the world settings (`start`, `goal`, `slip`...).
WorldSpec open_world(std::string_view name, const Settings& settings = {});

/// Learns by acting. Files are written only if `settings.out` names a folder.
Run train(const WorldSpec& world, const Settings& settings = {}, const Callback& callback = {});
Run train(std::string_view world, const Settings& settings = {}, const Callback& callback = {});

/// Plans exactly from the world's model. `poll` is called now and then, and may throw to give up.
Solved solve(const WorldSpec& world, const Settings& settings = {},
             const std::function<void()>& poll = {});

/// Learns from logged transitions, and estimates what the policy is worth. A network reports to
/// `callback`, whose Order::stop counts as Order::interrupt.
Fitted fit(const LogSource& log, const Settings& settings = {}, const Callback& callback = {});

/// Estimates a run's value from a log. It uses the settings `columns`, `gamma` (both by default the
/// run's own), `max_episode_steps` and `seed`, and for a log of amounts those of a network.
Assessment assess(const Run& run, const LogSource& log, const Settings& settings = {},
                  const Callback& callback = {});

/// Plays fresh greedy episodes. It uses the settings `eval_episodes`, `seed`, `max_episode_steps`
/// and `record`. A fitted policy knows states and actions by their labels.
Score evaluate(const Policy& policy, const WorldSpec& world, const Settings& settings = {},
               const std::function<void()>& poll = {});

/// Writes a run to a folder that is new or empty.
void save(const Run& run, const std::filesystem::path& folder);
Run load(const std::filesystem::path& folder);
/// The runs in a folder and in all folders below it, in the order of their names.
std::vector<Run> load_all(const std::filesystem::path& folder);
/// The policy in the bytes of a run's policy.safetensors.
std::shared_ptr<const Policy> load_policy(std::span<const std::byte> bytes);

/// One HTML page that shows the runs, and needs no other file and no network.
std::string report(std::span<const Run> runs);

enum class Format : std::uint8_t { csv, onnx, c };

/// Writes a policy to a new file, in a form that needs no qlearn.
void export_policy(const Run& run, Format format, const std::filesystem::path& file);

/// Writes each row of a CSV of states to `out`, with its action, Q values and support.
Predicted predict(const Run& run, const std::filesystem::path& states, std::ostream& out);

}  // namespace qlearn
