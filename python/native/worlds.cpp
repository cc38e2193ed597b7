#include "worlds.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "api/checked_world.hpp"
#include "core/fail.hpp"
#include "core/fields.hpp"
#include "qlearn/random.hpp"
#include "reader.hpp"
#include "worlds/model_builder.hpp"
#include "worlds/model_world.hpp"
#include "worlds/world_settings.hpp"

namespace qlearn::python {
namespace {

/// Some environments hand their seed to generators that take 31 bits.
std::uint64_t draw_seed(Random& random) {
  return random.bits() >> 34U;
}

nb::tuple unpack(const nb::object& returned, std::size_t count, std::string_view form) {
  nb::tuple parts = nb::isinstance<nb::tuple>(returned) || nb::isinstance<nb::list>(returned)
                        ? nb::tuple(returned)
                        : nb::tuple();
  if (parts.size() != count) refuse("as in Gymnasium, {}", form);
  return parts;
}

/// What both kinds of world need to talk to Python.
class PythonWorld : public World {
 protected:
  explicit PythonWorld(nb::handle source)
      : reader_(source.attr("codec")),
        decode_(source.attr("codec").attr("actions").attr("decode")) {}

  nb::object to_python(Action action) const {
    return decode_.is_none() ? nb::int_(action) : decode_(action);
  }

  void read(nb::handle observation, nb::handle mask, Observations& into, int lane) {
    reader_.read(observation, into, lane);
    if (into.mask_words > 0) reader_.read_mask(mask, into, lane);
  }

 private:
  Reader reader_;
  nb::object decode_;
};

/// One `gymnasium.Env` for each lane.
class Envs final : public PythonWorld {
 public:
  Envs(nb::handle source, int lanes, std::uint64_t seed)
      : PythonWorld(source), loan_(source.attr("lend")(lanes)), mask_of_(source.attr("mask_of")) {
    Random random(seed);
    for (const nb::handle env : loan_.attr("envs")) {
      lanes_.push_back({nb::borrow(env), env.attr("step"), draw_seed(random)});
    }
  }

  void reset(int lane, Observations& observations) override {
    const nb::object reset = lanes_[lane].env.attr("reset");
    const auto seed = std::exchange(lanes_[lane].seed, std::nullopt);
    const nb::tuple parts = unpack(seed ? reset(nb::arg("seed") = *seed) : reset(), 2,
                                   "reset must return (observation, info)");
    look(lane, parts[0], parts[1], observations);
  }

  void step(std::span<const Action> actions, Outcomes& outcomes) override {
    for (int lane = 0; lane < std::ssize(actions); ++lane) {
      const nb::tuple parts =
          unpack(lanes_[lane].step(to_python(actions[lane])), 5,
                 "step must return (observation, reward, terminated, truncated, info)");
      look(lane, parts[0], parts[4], outcomes.next);
      outcomes.rewards[lane] = static_cast<float>(to_reward(parts[1]));
      outcomes.ends[lane] = end_of(to_flag(parts[2]), to_flag(parts[3]));
    }
  }

 private:
  struct Lane {
    nb::object env, step;
    std::optional<std::uint64_t> seed;  ///< For the first episode.
  };

  void look(int lane, nb::handle observation, nb::handle info, Observations& into) {
    read(observation, mask_of_.is_none() ? mask_of_ : mask_of_(lanes_[lane].env, observation, info),
         into, lane);
  }

  nb::object loan_, mask_of_;
  std::vector<Lane> lanes_;
};

/// A `gymnasium.vector.VectorEnv`, through a `qlearn._vector.Lanes`.
class VectorEnv final : public PythonWorld {
 public:
  VectorEnv(nb::handle source, int lanes, std::uint64_t seed) : PythonWorld(source) {
    Random random(seed);
    lanes_ = call(source.attr("open_lanes"), lanes, draw_seed(random));
  }

  bool restarts_by_stepping() const override {
    return to_flag(lanes_.attr("restarts_by_stepping"));
  }

  void reset(int lane, Observations& observations) override {
    const nb::tuple seen(call(lanes_.attr("reset"), lane));
    read(seen[0], seen[1], observations, lane);
  }

  void step(std::span<const Action> actions, Outcomes& outcomes) override {
    nb::list chosen;
    for (const Action action : actions) chosen.append(to_python(action));
    const nb::list steps(call(lanes_.attr("step"), chosen));
    for (int lane = 0; lane < std::ssize(actions); ++lane) {
      const nb::tuple step(steps[lane]);
      read(step[0], step[1], outcomes.next, lane);
      outcomes.rewards[lane] = static_cast<float>(to_reward(step[2]));
      outcomes.ends[lane] = static_cast<End>(nb::cast<int>(step[3]));
      outcomes.lost_lives[lane] = to_flag(step[4]);
    }
  }

 private:
  nb::object lanes_;
};

Model model_of(nb::handle table, const Spaces& spaces, std::optional<std::uint32_t> start) {
  using Rows = nb::ndarray<const double, nb::shape<-1, 6>, nb::c_contig, nb::device::cpu>;
  const auto rows = nb::cast<Rows>(table.attr("outcomes"));
  // What is no index becomes one that the builder refuses.
  const auto index = [](double x) {
    return x >= 0 && x < INT32_MAX ? static_cast<std::uint32_t>(x) : INT32_MAX;
  };
  worlds::ModelBuilder builder;
  builder.reserve(rows.shape(0));
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    builder.add(index(rows(i, 0)), static_cast<Action>(index(rows(i, 1))),
                {.probability = rows(i, 2),
                 .reward = rows(i, 4),
                 .next = index(rows(i, 3)),
                 .terminated = rows(i, 5) != 0});
  }
  if (start) {
    builder.add_start(*start, 1);
  } else {
    for (const auto [state, probability] : nb::dict(table.attr("starts"))) {
      builder.add_start(index(nb::cast<double>(state)), nb::cast<double>(probability));
    }
  }
  return std::move(builder).build(spaces);
}

}  // namespace

WorldSpec source_world(nb::handle source, const Settings& settings) {
  WorldSpec world{.name = nb::cast<std::string>(source.attr("name")),
                  .spaces = spaces_of(source.attr("codec"))};
  worlds::accept_only({"world_arg"}, world.name, settings);
  world.traits = {
      .time_limit = nb::cast<std::int64_t>(source.attr("time_limit")),
      .reward_threshold = nb::cast<std::optional<double>>(source.attr("reward_threshold")),
      .costly = true,
      .is_arcade = to_flag(source.attr("is_arcade"))};
  if (const nb::object table = source.attr("table"); !table.is_none()) {
    const WorldSpec known = worlds::from_model(world.name, world.spaces, world.traits,
                                               model_of(table, world.spaces, std::nullopt));
    world.traits = known.traits;
    world.model = known.model;
  }
  world.fixed_lanes = nb::cast<int>(source.attr("fixed_lanes"));
  world.one_copy = to_flag(source.attr("one_copy"));
  world.open = [source = nb::borrow(source)](int lanes,
                                             std::uint64_t seed) -> std::unique_ptr<World> {
    if (to_flag(source.attr("is_vector"))) return std::make_unique<VectorEnv>(source, lanes, seed);
    return std::make_unique<Envs>(source, lanes, seed);
  };
  return api::checked(std::move(world));
}

WorldSpec table_world(const std::string& name, nb::handle codec, nb::handle table,
                      const Settings& settings) {
  const Spaces spaces = spaces_of(codec);
  worlds::accept_only({"start"}, name, settings);
  std::optional<std::uint32_t> start;
  if (settings.start) start = worlds::state_named(*settings.start, "start", name, spaces);
  return worlds::from_model(name, spaces, {.time_limit = 1000}, model_of(table, spaces, start));
}

api::Hooks hooks_of(nb::handle find) {
  return {.find_world = [find](std::string_view name,
                               const Settings& settings) -> std::optional<WorldSpec> {
    const nb::object source = call(find, std::string(name), to_texts(settings));
    if (source.is_none()) return std::nullopt;
    return source_world(source, settings);
  }};
}

Settings to_settings(const nb::dict& texts) {
  Settings settings;
  for (const auto [name, text] : texts) {
    settings.set(nb::cast<std::string>(name), nb::cast<std::string>(text));
  }
  return settings;
}

nb::dict to_texts(const Settings& settings) {
  nb::dict texts;
  for (const Field& field : fields()) {
    if (const auto text = field.text(settings)) texts[std::string(field.name).c_str()] = *text;
  }
  return texts;
}

}  // namespace qlearn::python
