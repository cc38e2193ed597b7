#include <filesystem>

#include "io/files.hpp"
#include "run/folder.hpp"
#include "run/sealed_file.hpp"
#include "support/helpers.hpp"
#include "support/network_variants.hpp"
#include "support/runs.hpp"
#include "worlds/model_world.hpp"

namespace qlearn {
namespace {

std::string contents_of(const std::string& path) {
  return io::read_file(path, SIZE_MAX);
}

/// Trains in one go, and in three legs, and compares all that is saved.
void expect_exact_resume(const std::string& world, Settings settings) {
  const Scratch scratch;
  settings.eval_every = 300;
  settings.eval_episodes = 2;
  settings.max_episode_steps = 40;
  train(world, overlay(settings, {.steps = 1000, .out = scratch / "whole"}));
  train(world, overlay(settings, {.steps = 437, .out = scratch / "legs"}));
  train("", {.steps = 601, .out = scratch / "legs", .resume = true});
  train("", {.steps = 1000, .out = scratch / "legs", .resume = true});
  for (const std::string file : {"/policy.safetensors", "/metrics.csv", "/settings.toml"}) {
    EXPECT_TRUE(contents_of(scratch / "whole" + file) == contents_of(scratch / "legs" + file))
        << world << file;
  }
  EXPECT_TRUE(load(scratch / "whole").records.history == load(scratch / "legs").records.history);
}

TEST(Resume, EqualsTheUnbrokenRunForEveryAlgorithm) {
  for (const Algo algo : every_algo()) {
    SCOPED_TRACE(name_of(algo));
    Settings settings{.algo = algo};
    if (!is_table(algo))
      settings = overlay(settings, {.hidden = {{16}}, .batch_size = 8, .buffer_size = 300});
    if (algo == Algo::dqn) settings = overlay(settings, {.target_every = 20, .warmup = 50});
    expect_exact_resume("FrozenLake-v1", settings);
    expect_exact_resume("Taxi-v4", overlay(settings, {.envs = 19}));
    if (is_table(algo)) settings.bins = {500};  // So many that the table is hashed.
    expect_exact_resume("CartPole-v1", settings);
  }
}

TEST(Resume, EqualsTheUnbrokenRunForEveryPartOfANetwork) {
  for (const auto& [name, variant] : network_variants()) {
    SCOPED_TRACE(name);
    expect_exact_resume("CartPole-v1", overlay(variant, {.buffer_size = 200}));
    if (name.ends_with("all")) expect_exact_resume("grid", overlay(variant, {.envs = 3}));
    if (name.ends_with("all")) expect_exact_resume("grid", overlay(variant, {.pixels = true}));
  }
}

TEST(Resume, KeepsTheEvidenceOfConvergence) {
  const Scratch scratch;
  const Trained whole = train("Taxi-v4", {.steps = 150'000});
  train("Taxi-v4", {.steps = 50'000, .out = scratch / "run"});
  EXPECT_TRUE(tensors_of(whole) ==
              tensors_of(train("", {.steps = 150'000, .out = scratch / "run", .resume = true})));
}

TEST(Resume, RefusesWhatWouldMakeItAnotherRun) {
  const Scratch scratch;
  const std::string maze = scratch.write("maze.txt", "S..\n..G\n");
  const Settings resume{.out = scratch / "run", .resume = true};
  train(maze, {.steps = 100, .out = scratch / "run"});
  EXPECT_THAT([&] { train("", overlay(resume, {.gamma = 0.5})); },
              is_refused_with("keeps its gamma", "--init-from"));
  EXPECT_THAT([&] { train("", overlay(resume, {.steps = 50})); },
              is_refused_with("100 steps already"));
  EXPECT_THAT([&] { train("grid", resume); }, is_refused_with("maze.txt, not grid"));
  scratch.write("maze.txt", "S#.\n..G\n");
  EXPECT_THAT([&] { train("", resume); }, is_refused_with("changed"));
}

TEST(InitFrom, StartsFromTheSavedValues) {
  const Scratch scratch;
  const Trained first = train("grid", {.out = scratch / "first"});
  EXPECT_EQ(train("grid", {.steps = 1, .init_from = scratch / "first"}).result->steps, 1);
  const Trained second =
      train("grid", {.steps = 200, .init_from = scratch / "first", .alpha = 1e-6});
  EXPECT_EQ(q_of(second, "0,1"), q_of(first, "0,1"));
  EXPECT_THAT([&] { train("Taxi-v4", {.init_from = scratch / "first"}); },
              is_refused_with("6 states", "500 states"));
}

TEST(InitFrom, DoesNotMistakeAnotherWorldsValuesForAnOptimisticStart) {
  const Scratch scratch;
  const std::string rest = std::string(".#######.\n.#######.\n.#######.\n.........\n");
  train(scratch.write("long.txt", "S...#...G\n" + rest), {.out = scratch / "first"});
  const Trained run =
      train(scratch.write("short.txt", "S.......G\n" + rest), {.init_from = scratch / "first"});
  EXPECT_EQ(run.result->eval->length, 8);
}

TEST(RunFolder, IsNeverOverwrittenOrWrittenTwiceAtOnce) {
  const Scratch scratch;
  const Settings settings{.out = scratch / "run"};
  train("grid", settings);
  EXPECT_THAT([&] { train("grid", settings); }, is_refused_with("not empty"));
  const run::Folder busy(*settings.out, run::Folder::Use::resume);
  EXPECT_THAT([&] { train("", overlay(settings, {.resume = true})); },
              is_refused_with("another process"));
}

TEST(RunFolder, OpensAsItWasSaved) {
  const Scratch scratch;
  for (const std::string world : {"grid", "Blackjack-v1", "CartPole-v1"}) {
    const Trained trained = train(world, {.steps = 300, .out = scratch / world});
    const Trained opened = load(scratch / world);
    EXPECT_TRUE(tensors_of(opened) == tensors_of(trained));
    EXPECT_TRUE(opened.policy->spaces() == trained.policy->spaces());
    EXPECT_TRUE(opened.settings == trained.settings);
  }
}

TEST(RunFolder, AnyFlippedByteOrCutInACheckpointIsRefused) {
  const Scratch scratch;
  train("corridor", {.steps = 5, .out = scratch / "run"});
  const std::string good = contents_of(scratch / "run/checkpoint.safetensors");
  const auto open = [](std::string_view bytes) {
    run::open_sealed_file(std::as_bytes(std::span(bytes)), "checkpoint");
  };
  open(good);
  for (std::size_t at = 0; at < good.size(); at += 7) {
    std::string flipped = good;
    flipped[at] ^= 0x10;
    EXPECT_THROW(open(flipped), InputError) << at;
    EXPECT_THROW(open(good.substr(0, at)), InputError) << at;
  }
  scratch.write("run/checkpoint.safetensors", good.substr(0, good.size() - 1));
  EXPECT_THAT([&] { train("", {.out = scratch / "run", .resume = true}); },
              is_refused_with("checkpoint.safetensors", "cut short"));
}

TEST(RunFolder, ANewerVersionIsRefusedByName) {
  const Scratch scratch;
  train("corridor", {.out = scratch / "run"});
  std::string policy = contents_of(scratch / "run/policy.safetensors");
  policy.replace(policy.find(R"("version":"1")"), 13, R"("version":"9")");
  scratch.write("run/policy.safetensors", policy);
  EXPECT_THAT([&] { load(scratch / "run"); },
              is_refused_with("policy.safetensors", "version 9", "Upgrade"));
}

TEST(RunFolder, ARunThatDivergesKeepsItsLastGoodPolicy) {
  const Scratch scratch;
  const WorldSpec world = worlds::from_model("huge", Spaces::finite(1, 1), {.time_limit = 5},
                                             Model(1, {0, 1}, {{1, 1e37, 0, false}}, {{0, 1}}));
  train(world, {.steps = 10, .out = scratch / "run"});
  EXPECT_THAT([&] { train(world, {.steps = 1000, .out = scratch / "run", .resume = true}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("grew past")));
  EXPECT_NEAR(q_of(load(scratch / "run"), "0")[0], 9.5618e37, 1e33);
}

}  // namespace
}  // namespace qlearn
