#include "deep/deep.hpp"

#include <cmath>
#include <utility>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "deep/dqn.hpp"
#include "deep/pqn.hpp"
#include "nn/hardware.hpp"

namespace qlearn::deep {
namespace {

/// Returns over several steps learn faster, but they value the exploring that happens within them.
/// That is harmless only where there is little of it.
bool explores_little(const Settings& settings) {
  const auto explorer = rules::Explorer::from(settings);
  return !explorer.is_boltzmann() && explorer.epsilon.to <= 0.1;
}

Settings usual_for_dqn(const Settings& given, const Spaces& spaces, const Traits& traits) {
  // The narrow network is three times as fast, and is enough for a few numbers.
  const int width = Encoder(spaces).inputs <= 4 ? 64 : 128;
  // Where their steps cost next to nothing too, updates are all the time, and half a batch will do.
  const bool is_light = width == 64 && spaces.size > 0 && !traits.costly && given.train_every != 0;
  const std::int64_t between_copies = is_light ? 125 : 250;
  const std::int64_t n_step = given.n_step.value_or(explores_little(with_defaults(given)) ? 3 : 1);
  // Returns over several steps also value an old policy's choices, so they must not grow stale.
  const bool goes_stale = n_step > 1 && given.train_every != 0 && !spaces.image;
  return {.envs = 1,
          .hidden = {{width, width}},
          .batch_size = is_light ? 32 : 64,
          .target_every = given.tau.value_or(1) < 1 ? 1 : between_copies,
          .buffer_size = goes_stale ? 20'000 : 100'000,
          .n_step = n_step};
}

Settings usual_for_pqn(const Settings& given) {
  if (given.train_every == 0) {
    refuse("pqn keeps no replay to learn from later, so train_every cannot be 0. Use algo dqn");
  }
  const std::int64_t envs = given.envs.value_or(16);
  return {.envs = envs,
          .trace_decay = explores_little(with_defaults(given)) ? 0.8 : 0,
          .train_every = 16,
          .buffer_size = 32 * envs,
          .dueling = false};
}

Cnn usual_cnn(const Spaces& spaces) {
  // In a grid's picture every pixel counts, so the convolutions must not stride.
  const int height = spaces.image->height, width = spaces.image->width;
  const int side = nn::Torso::smallest_side(Cnn::nature);
  if (spaces.grid || height * width < side * side) return Cnn::small;
  return nn::Torso(*spaces.image, Cnn::padded).kind;
}

/// Where images differ from numbers: an update costs far more, and needs far more experience.
Settings usual_for_images(const Settings& given, const Traits& traits) {
  const bool is_large = has_large_cnn(given);
  const Device device = given.device.value_or(Device::cpu);
  // An arcade's screen is mostly background, which a CPU skips in f32 alone.
  const bool skips_most = device == Device::cpu && traits.is_arcade;
  const bool has_bf16 = is_large && !skips_most && nn::is_faster_in_bf16(device);
  Settings usual{.hidden = {{is_large ? 512 : 128}},
                 .batch_size = 32,
                 .learning_rate = is_large ? 2.5e-4 : 5e-4,
                 .dueling = true,
                 .precision = has_bf16 ? Precision::bf16 : Precision::f32};
  if (given.algo == Algo::pqn) return usual;
  usual.envs = given.device == Device::cuda ? 32 : 8;
  usual.train_every = 4;
  if (is_large) usual.warmup = 5'000;
  return usual;
}

/// The number with all but its first digit set to zero.
std::int64_t round_down(double count) {
  const double unit = std::pow(10, std::floor(std::log10(count)));
  return std::llround(std::floor(count / unit) * unit);
}

void check_memory(const Spaces& spaces, const Settings& chosen) {
  constexpr double gigabyte = 1e9;
  const auto at_hand =
      static_cast<double>(std::min(memory_at_hand(), nn::memory_at_hand_on(*chosen.device)));
  const double record = static_cast<double>(nn::RecordLayout(spaces).bytes) +
                        (spaces.image ? spaces.image->frame_bytes() + Frames::bytes_a_frame : 0) +
                        (chosen.algo == Algo::pqn ? Pqn::bytes_a_transition : 0) +
                        (chosen.prioritized == true ? Priorities::bytes_a_slot : 0);
  const double network = NetworkLearner::bytes_without_transitions(spaces, chosen);
  // A suggestion leaves half of what is free to the rest of the program.
  const double records_that_fit = (at_hand - network) / 2 / record;

  if (records_that_fit < 1) {
    Settings smaller = chosen;
    const auto too_large = [&] {
      return NetworkLearner::bytes_without_transitions(spaces, smaller) > at_hand / 2;
    };
    for (int limit = 8192; limit >= 1 && too_large(); limit /= 2) {
      for (int& width : *smaller.hidden) width = std::min(width, limit);
      smaller.batch_size = std::min<std::int64_t>(*smaller.batch_size, limit);
    }
    refuse("this network needs {:.1f} GB to learn, and {:.1f} GB are at hand. {}",
           network / gigabyte, at_hand / gigabyte,
           too_large() ? "Use smaller observations, or lower envs or n_step"
                       : fmt::format("hidden {} with batch_size {} would fit",
                                     fmt::join(*smaller.hidden, ","), *smaller.batch_size));
  }
  if (const double replay = record * *chosen.buffer_size; network + replay > at_hand) {
    refuse("buffer_size {} needs {:.1f} GB, and {:.1f} GB are at hand. buffer_size {} would fit",
           with_commas(*chosen.buffer_size), replay / gigabyte, (at_hand - network) / gigabyte,
           round_down(records_that_fit));
  }
}

}  // namespace

Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits) {
  if (given.explore == Explore::ucb) {
    refuse("explore ucb counts visits to states, which needs a table. Use epsilon or boltzmann");
  }
  if (!given.explore || given.explore == Explore::automatic) {
    given.explore = given.noisy == true && !given.epsilon ? Explore::greedy : Explore::epsilon;
  }
  if (given.cnn && !spaces.image)
    refuse("cnn is for images, and this world has {}", spaces.describe());
  if (spaces.image && !given.cnn) given.cnn = usual_cnn(spaces);
  const bool is_large = has_large_cnn(given);
  if (given.explore == Explore::epsilon && !given.epsilon) {
    given.epsilon = is_large ? Schedule(1, 0.01, 50'000) : Schedule(1, 0.05, 10'000);
  }
  if (!given.precision && !spaces.image) given.precision = Precision::f32;
  if (!given.clip_rewards) given.clip_rewards = traits.is_arcade;
  // An evaluation plays whole episodes, which in a costly world could outweigh the learning.
  if (!given.eval_every) given.eval_every = is_large ? 50'000 : traits.costly ? 10'000 : 2'500;
  if (is_large) given = overlay({.eval_episodes = 10, .checkpoint_every = 300}, given);

  Settings usual =
      given.algo == Algo::pqn ? usual_for_pqn(given) : usual_for_dqn(given, spaces, traits);
  if (spaces.image) usual = overlay(usual, usual_for_images(given, traits));
  Settings chosen = with_defaults(overlay(usual, given));
  check_memory(spaces, chosen);
  return chosen;
}

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Settings& chosen, int lanes) {
  if (chosen.algo == Algo::pqn) return std::make_unique<Pqn>(spaces, chosen, lanes);
  return std::make_unique<Dqn>(spaces, chosen, lanes);
}

std::unique_ptr<Learner> make_evaluator(const Spaces& spaces, Settings chosen, int lanes,
                                        std::shared_ptr<const Policy> policy) {
  chosen.n_step = 1;
  chosen.cql = 0;
  chosen.munchausen = false;
  chosen.loss = Loss::squared;  // A value is a mean.
  chosen.double_q = false;      // There is no choice left to make, so this only saves time.
  return std::make_unique<Dqn>(spaces, chosen, lanes, std::move(policy));
}

}  // namespace qlearn::deep
