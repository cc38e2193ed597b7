#include <atomic>
#include <filesystem>

#include "core/streams.hpp"
#include "run/ranking.hpp"
#include "support/helpers.hpp"
#include "support/runs.hpp"

namespace qlearn {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> codes_of(const Sweep& sweep) {
  std::vector<std::string> codes;
  for (const Warning& warning : sweep.warnings) codes.push_back(warning.code);
  return codes;
}

/// The grid, which counts the training runs in it, and breaks down in those of one seed.
WorldSpec watched_grid(std::atomic<int>& runs, std::int64_t broken_seed = -1) {
  WorldSpec world = open_world("grid");
  world.open = [open = world.open, &runs, broken_seed](int lanes, std::uint64_t seed) {
    if (seed == stream_seed(broken_seed, Stream::world)) throw Error("flat tyre");
    for (std::int64_t s = 0; s < 10; ++s) runs += seed == stream_seed(s, Stream::world) ? 1 : 0;
    return open(lanes, seed);
  };
  return world;
}

TEST(ManySeeds, GiveTheBitsThatEachGivesAlone) {
  for (const char* world : {"FrozenLake-v1", "CartPole-v1"}) {
    const Scratch scratch;
    const Sweep many =
        train_seeds(world, {.steps = 1200, .seed = 7, .out = scratch / "many", .seeds = 2});
    for (const SeedRun& run : many.ranking.front().runs) {
      const Trained alone = train(world, {.steps = 1200, .seed = run.seed});
      EXPECT_EQ(tensors_of(load(run.folder)), tensors_of(alone));
      EXPECT_EQ(run.mean, alone.result->eval->mean);
    }
    EXPECT_EQ(many.ranking.front().runs.back().seed, 8);
  }
}

TEST(ManySeeds, SurviveAFailureAndResumeOnlyWhatIsMissing) {
  const Scratch scratch;
  Settings settings{.steps = 500, .out = scratch / "many", .seeds = 4};
  std::atomic<int> runs = 0;
  const Sweep first = train_seeds(watched_grid(runs, 1), settings);
  EXPECT_EQ(first.ranking.front().runs[1].error, "flat tyre");
  EXPECT_THAT(codes_of(first), Contains("runs-failed"));
  EXPECT_EQ(runs, 3);

  EXPECT_THAT([&] { train_seeds("grid", settings); }, is_refused_with("--resume"));
  settings.resume = true;
  settings.seeds = 5;
  const Sweep second = train_seeds(watched_grid(runs), settings);
  EXPECT_EQ(runs, 5);
  EXPECT_EQ(run::count_finished(second.ranking.front()), 5);

  settings.gamma = 0.5;
  EXPECT_THAT([&] { train_seeds("grid", settings); }, is_refused_with("keep their gamma"));
}

TEST(ManySeeds, SaveThemselvesWhenInterrupted) {
  const Scratch scratch;
  const Settings endless{.steps = INT64_C(1) << 50U, .out = scratch / "many", .seeds = 3};
  const Sweep cut = train_seeds("grid", endless, [&](std::int64_t /*done*/, std::int64_t /*all*/) {
    return !std::filesystem::exists(scratch / "many/seed-0/settings.toml");
  });
  EXPECT_TRUE(cut.interrupted);
  EXPECT_FALSE(cut.ranking.front().iqm);
  EXPECT_TRUE(std::filesystem::exists(scratch / "many/seed-0/checkpoint.safetensors"));
}

TEST(Sweeps, RankCombinationsAndRerunTheWinnerOnFreshSeeds) {
  const Scratch scratch;
  const Sweep result =
      sweep("FrozenLake-v1",
            {.out = scratch / "sweep", .seeds = 3, .vary = "steps=1,300000\nalgo=q,double-q"});
  ASSERT_EQ(result.ranking.size(), 4);
  for (int place = 0; place < 4; ++place)
    EXPECT_EQ(result.ranking[place].varied[0].value, place < 2 ? "300000" : "1");
  EXPECT_FALSE(result.ranking[2].is_leader);
  EXPECT_EQ(result.winner->runs.front().seed, 3);
  EXPECT_THAT(result.winner->runs.front().folder, HasSubstr("steps-300000_algo-"));
}

TEST(Sweeps, SayWhenTheLeadersCannotBeToldApart) {
  const Scratch scratch;
  EXPECT_THAT(codes_of(sweep("grid", {.out = scratch / "sweep", .vary = "gamma=0.8,0.9"})),
              ElementsAre("too-close"));
}

TEST(Sweeps, RankSurvivorsBelowACombinationThatLostNoRun) {
  std::vector<Seeds> ranking{{.runs = {{.mean = 9}, {.error = "diverged"}}},
                             {.runs = {{.mean = 1}, {.mean = 2}}}};
  for (Seeds& seeds : ranking) run::summarise(seeds);
  run::rank(ranking);
  EXPECT_EQ(ranking.front().iqm, 1.5);
}

TEST(Sweeps, RefuseABadPlanBeforeMakingAFolder) {
  const Scratch scratch;
  const auto varying = [&](const char* vary) {
    return [&, vary] { sweep("grid", {.out = scratch / "sweep", .vary = vary}); };
  };
  EXPECT_THAT(varying("gama=0.9"), is_refused_with("gamma"));
  EXPECT_THAT(varying("gamma"), is_refused_with("KEY=A,B,C"));
  EXPECT_THAT(varying("gamma=0.9,2"), is_refused_with("between 0 and 1"));
  EXPECT_THAT(varying("hidden=64,64"), is_refused_with("64x64"));
  EXPECT_THAT(varying("seed=1,2"), is_refused_with("seeds"));
  EXPECT_THAT(varying("algo=q,dqn,alpha=0.1"), is_refused_with("does not use alpha"));
  EXPECT_THAT([] { train("grid", {.workers = 2}); }, is_refused_with("Python environment"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "sweep"));
}

TEST(Seeds, CannotShareATrace) {
  EXPECT_THAT([] { train_seeds("grid", {.out = "unmade", .trace = 3, .seeds = 2}); },
              is_refused_with("one seed"));
}

}  // namespace
}  // namespace qlearn
