// What must hold on every device and in every precision.
#include "support/hardware.hpp"

#include <numeric>

#include "deep/deep.hpp"
#include "deep/loader.hpp"
#include "deep/plain_network.hpp"
#include "deep/q_network.hpp"
#include "deep/replay.hpp"
#include "nn/every_target.hpp"
#include "support/helpers.hpp"
#include "support/network_variants.hpp"
#include "support/runs.hpp"

namespace qlearn::deep {
namespace {

class Hardware : public OnHardware {};
INSTANTIATE_TEST_SUITE_P(Each, Hardware, every_hardware(), testing::PrintToStringParamName());

Observations noise_in(const Spaces& spaces, int lanes, Random& random) {
  Observations seen(spaces, lanes);
  for (State& state : seen.states) state = random.below(spaces.states);
  for (float& value : seen.values) value = static_cast<float>(random.uniform(-1, 1));
  for (std::uint8_t& pixel : seen.pixels) pixel = random.bits();
  for (Mask::Word& allowed : seen.allowed) allowed = 1 + random.below((1U << spaces.actions) - 1);
  return seen;
}

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

double length(const std::vector<double>& a) {
  return distance(a, std::vector<double>(a.size()));
}

/// The outputs must be the plain network's. So must each tensor's gradient, which is checked by
/// central differences along itself, where any error in it shows in its length.
void check_pass(nn::Hardware hardware, const Spaces& spaces, const Settings& shape, int batch) {
  Random random(1);
  const nn::Architecture architecture = architecture_for(spaces, shape);
  QNetwork start{Encoder(spaces), nn::Network(architecture, random)};
  for (int i = 0; i < architecture.convolutions(); ++i) {
    const nn::Matrix filters = start.layers.filters(i);
    std::generate_n(filters[filters.rows - 1], filters.columns,
                    [&] { return random.uniform(-.2, .2); });
  }
  for (std::uint8_t& pixel : start.encoder.background) pixel = random.bits();
  Observations seen = noise_in(spaces, batch, random);
  // The first half of the images are mostly background, which a CPU takes another way.
  const std::vector<std::uint8_t>& background = start.encoder.background;
  for (std::size_t i = 0; i < seen.pixels.size() / 2; ++i) {
    if (i % 200 > 60) seen.pixels[i] = background[i % background.size()];
  }

  const auto backend = nn::open_backend(hardware, architecture, 100'000);
  Replay replay(spaces, batch, random, {*backend, architecture.torso, true});
  std::vector<std::uint32_t> picks;
  for (int i = 0; i < batch; ++i) picks.push_back(replay.add(seen[i], {}, seen[i], {}));
  const nn::Network network(start.layers, *backend);
  nn::Network gradient(architecture, *backend);
  nn::Pass pass(*backend, architecture, batch);
  const Loader loader(*backend, start.encoder, architecture);
  nn::Buffer outputs(spaces.actions, batch), pull(spaces.actions, batch);
  for (float& value : pull.view().values()) value = static_cast<float>(random.uniform(-1, 1));
  for (int round = 0; round < 2; ++round) {  // The second runs on what the first left behind.
    loader.load(replay.at(picks), 0, pass);
    const auto q = pass.forward(network).values();
    backend->fetch(outputs.view().data, q.data(), q.size_bytes());
    backend->copy(q.data(), pull.view().data, q.size_bytes());
    pass.backward(network, gradient);
  }

  const bool is_rough = hardware.precision == Precision::bf16;
  PlainNetwork plain(start.tensors());
  plain.is_padded = shape.cnn == Cnn::padded;
  for (int i = 0; i < batch; ++i) {
    const auto q = plain.q_values(spaces, seen[i]);
    for (Action a = 0; a < spaces.actions; ++a) {
      EXPECT_NEAR(outputs.view()[a][i], q[a], is_rough ? 0.02 : 1e-5);
    }
  }
  const PlainNetwork found(
      QNetwork{start.encoder, nn::Network(gradient, nn::host_memory())}.tensors());
  for (const auto& [name, direction] : found.numbers) {
    if (name.starts_with("input")) continue;
    const double size = length(direction);
    const auto loss_if_moved = [&](double by) {
      std::vector<double>& values = plain.numbers[name];
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += by * direction[i] / size;
      double loss = 0;
      for (int i = 0; i < batch; ++i) {
        const auto q = plain.q_values(spaces, seen[i]);
        for (Action a = 0; a < spaces.actions; ++a) loss += pull.view()[a][i] * q[a];
      }
      return loss;
    };
    const double higher = loss_if_moved(1e-7), lower = loss_if_moved(-2e-7);
    EXPECT_NEAR((higher - lower) / 2e-7 / size, 1, is_rough ? 0.05 : 1e-4) << name;
  }
}

TEST_P(Hardware, TheNatureCnnMatchesItsDefinition) {
  check_pass(GetParam(), Spaces::pixels({2, 37, 46, 2}, 3),
             {.hidden = {{20}}, .cnn = Cnn::nature, .layer_norm = true}, 2);
}

TEST_P(Hardware, ThePaddedCnnMatchesItsDefinition) {
  check_pass(GetParam(), Spaces::pixels({2, 9, 43, 2}, 3),
             {.hidden = {{20}}, .cnn = Cnn::padded, .layer_norm = true}, 2);
}

TEST_P(Hardware, TheSmallCnnMatchesItsDefinition) {
  check_pass(GetParam(), Spaces::pixels({6, 5, 7, 2}, 3),
             {.hidden = {{9}}, .cnn = Cnn::small, .layer_norm = false}, 19);
}

TEST(Convolutions, MatchTheirDefinitionOnEveryInstructionSetAndInOneDnn) {
  const auto check = [](nn::Hardware hardware) {
    check_pass(hardware, Spaces::pixels({1, 44, 53}, 2),
               {.hidden = {{75}}, .cnn = Cnn::nature, .layer_norm = false}, 3);
    check_pass(hardware, Spaces::pixels({3, 4, 5}, 2),
               {.hidden = {{7}}, .cnn = Cnn::small, .layer_norm = false}, 2);
  };
  nn::on_every_target([&](const nn::CpuOps&) { check({}); });
  check({.threads = 2, .skips_zeros = false});
}

TEST_P(Hardware, ALargeDenseLayerMatchesItsDefinition) {
  check_pass(GetParam(), Spaces::vector(3, 2), {.hidden = {{251, 270}}, .layer_norm = false}, 37);
}

/// A learner that plays in a world of noise, which depends only on the round.
struct InNoise {
  InNoise(Spaces of, const Settings& settings) : spaces(std::move(of)) {
    const Settings usual{.gamma = 0.9, .envs = 3, .train_every = 3, .buffer_size = 60};
    learner = make_learner(spaces, choose_settings(overlay(usual, settings), spaces, {}), 3);
  }

  void play(int first, int last) const {
    for (int round = first; round < last; ++round) {
      Random random(round);
      const Observations from = noise_in(spaces, 3, random);
      Outcomes outcomes(spaces, 3);
      outcomes.next = noise_in(spaces, 3, random);
      std::vector<Action> actions(3);
      learner->act(from, {0, 3}, actions);
      for (int lane = 0; lane < 3; ++lane) {
        actions[lane] = rules::best_action({0, 0, 0}, from.mask(lane));
        outcomes.rewards[lane] = static_cast<float>(random.uniform(actions[lane], 3));
        outcomes.ends[lane] = end_of(random.below(9) == 0, false);
      }
      learner->observe({from, actions, outcomes}, {0, 3});
    }
  }

  std::vector<double> q_values() const {
    Random random(99);
    const Observations seen = noise_in(spaces, 8, random);
    std::vector<float> q(3);
    std::vector<double> all;
    for (int lane = 0; lane < 8; ++lane) {
      learner->q_values(seen[lane], q);
      all.insert(all.end(), q.begin(), q.end());
    }
    return all;
  }

  void restore_from(const InNoise& other) const {
    Archive saved;
    other.learner->keep(saved);
    Archive restoring(saved.entries());
    learner->keep(restoring);
  }

  Spaces spaces;
  std::unique_ptr<Learner> learner;
};

std::vector<Spaces> kinds_of_input() {
  std::vector all{Spaces::vector(5, 3), Spaces::finite(12, 3), Spaces::pixels({4, 6, 5, 2}, 3)};
  all[1].factors = {3, 4};
  for (Spaces& spaces : all) spaces.masked = true;
  return all;
}

TEST_P(Hardware, AHundredUpdatesOfEachVariantMatchTheCpuInF32) {
  if (GetParam().device == Device::cpu && !is_bf16()) GTEST_SKIP() << "It is the reference";
  for (auto [name, variant] : network_variants()) {
    if (variant.algo == Algo::dqn)
      variant = overlay(variant, {.train_every = 0, .cql = name == "all" ? 0.5 : 0});
    for (const Spaces& spaces : kinds_of_input()) {
      if (GetParam().device == Device::cpu && !spaces.image) continue;
      const InNoise reference(spaces, variant), tested(spaces, here(variant));
      for (const InNoise* one : {&reference, &tested}) {
        one->play(0, variant.algo == Algo::dqn ? 25 : 100);
        if (variant.algo == Algo::dqn) one->learner->learn(100);
      }
      const double error =
          distance(tested.q_values(), reference.q_values()) / length(reference.q_values());
      EXPECT_LT(error, is_bf16() && spaces.image ? 0.15 : 0.03)
          << name << ", " << spaces.describe();
      RecordProperty(fmt::format("{} {}", name, spaces.describe()), fmt::to_string(error));
    }
  }
}

TEST_P(Hardware, ALearnerResumesBitForBitAndMovesToTheCpuAndBack) {
  for (const std::string name : {"all", "pqn with all"}) {
    const Settings variant = network_variants()[name];
    for (const Spaces& spaces : kinds_of_input()) {
      const InNoise whole(spaces, here(variant)), first(spaces, here(variant));
      const InNoise on_cpu(spaces, variant), second(spaces, here(variant));
      whole.play(0, 70);
      first.play(0, 43);
      on_cpu.restore_from(first);
      second.restore_from(on_cpu);
      second.play(43, 70);
      EXPECT_TRUE(second.learner->policy()->tensors() == whole.learner->policy()->tensors())
          << name << ", " << spaces.describe();
    }
  }
}

TEST_P(Hardware, LearnsAMazeFromPixels) {
  const Scratch scratch;
  const std::string maze = scratch.write("maze.txt", "S.#.\n#.#G\n....\n");
  const Trained run = train(maze, here({.steps = 6000,
                                        .eval_every = 0,
                                        .eval_episodes = 1,
                                        .epsilon = Schedule(1, 0.05, 2000),
                                        .hidden = {{32}},
                                        .learning_rate = 0.002,
                                        .target_every = 50,
                                        .pixels = true}));
  EXPECT_EQ(run.result->optimal_value, -6);
  EXPECT_EQ(run.result->policy_value, -6);
}

TEST_P(Hardware, LearnsCartPole) {
  if (GetParam().device == Device::cpu) GTEST_SKIP() << "The tests of train do that";
  EXPECT_GE(train("CartPole-v1", here({})).result->eval->mean, 475);
}

TEST_P(Hardware, ABufferThatCannotFitIsRefusedBeforeTraining) {
  EXPECT_THAT(
      [&] { Agent(Spaces::pixels({4, 84, 84, 4}, 2), here({.buffer_size = 1'000'000'000})); },
      is_refused_with("buffer_size", "would fit"));
}

TEST(Device, IsNeverSwappedInSilence) {
  try {
    nn::memory_at_hand_on(Device::cuda);
  } catch (const InputError&) {
    EXPECT_THAT([] { train("CartPole-v1", {.device = Device::cuda}); },
                is_refused_with("CUDA", "device cpu"));
    return;
  }
  GTEST_SKIP() << "There is a GPU";
}

}  // namespace
}  // namespace qlearn::deep
