// qlearn._native: the verbs, as the package calls them. python/qlearn/_native.pyi has their types.
#include <optional>

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "agent.hpp"
#include "commands.hpp"
#include "core/fields.hpp"
#include "logs.hpp"
#include "many.hpp"
#include "qlearn/qlearn.hpp"
#include "run/episodes.hpp"
#include "run/exact.hpp"
#include "run/folder.hpp"
#include "run/result_json.hpp"
#include "run/warnings.hpp"
#include "worlds.hpp"

namespace qlearn::python {
namespace {

/// Lets other Python threads run, unless the work itself steps Python worlds.
template <class Work>
auto run_unlocked(const Task& task, Work work) {
  if (task.runs_python) return work();
  const nb::gil_scoped_release unlocked;
  return work();
}

void poll_signals() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) nb::raise_python_error();
}

template <class T>
nb::object to_array(std::vector<T> values) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner));
}

Task open_task(const std::string& name, const nb::dict& settings, nb::handle find) {
  WorldSpec spec = api::open_world(name, to_settings(settings), hooks_of(find));
  const bool runs_python = spec.traits.costly;
  return {std::move(spec), runs_python};
}

nb::tuple train_task(const Task& task, const nb::dict& texts, nb::handle watch) {
  const Settings settings = to_settings(texts);
  const auto callback = [&](const Progress& now) {
    const nb::gil_scoped_acquire locked;
    return static_cast<Order>(
        nb::cast<int>(watch(now.steps, now.episodes, now.share_done, now.train_seconds, now.epsilon,
                            now.train_mean, now.eval_mean, now.new_metrics)));
  };
  Run run = run_unlocked(task, [&] { return train(task.spec, settings, callback); });
  const std::string json = run::to_json(run);
  return nb::make_tuple(Agent(std::move(run)), json);
}

nb::tuple solve_task(const Task& task, const nb::dict& texts) {
  const Settings settings = to_settings(texts);
  std::vector<Action> actions;
  Solved solved = run_unlocked({}, [&] {  // Planning steps no world.
    Solved plan = solve(task.spec, settings, poll_signals);
    for (State state = 0; state < plan.values.size(); ++state) {
      actions.push_back(plan.run.policy->knows(state) ? plan.run.policy->act(state) : -1);
    }
    return plan;
  });
  return nb::make_tuple(Agent(std::move(solved.run)), solved.value, solved.error_bound,
                        to_array(std::move(solved.values)), to_array(std::move(solved.q)),
                        to_array(std::move(actions)));
}

nb::tuple evaluate_agent(const Agent& agent, const Task& task, const nb::dict& texts) {
  const Settings settings = to_settings(texts);
  const auto policy = agent.policy();
  const Score score =
      run_unlocked(task, [&] { return evaluate(*policy, task.spec, settings, poll_signals); });
  nb::list doubts;
  for (const auto& [code, message] : run::doubts_about(score)) {
    doubts.append(nb::make_tuple(code, message));
  }
  return nb::make_tuple(run::to_json(score), doubts);
}

/// Transitions under random play, by which any two worlds can be compared.
nb::list sample(const Task& task, int rounds, std::uint64_t seed) {
  const Spaces& spaces = task.spec.spaces;
  const auto plain = [&](Observation seen) {
    if (spaces.size == 0) return nb::cast(seen.state);
    return nb::cast(std::vector(seen.values.begin(), seen.values.end()));
  };
  run::Episodes games(task.spec, std::max(task.spec.fixed_lanes, 1), seed,
                      task.spec.traits.time_limit);
  Random random(~seed);
  nb::list rows;
  for (int round = 0; round < rounds; ++round) {
    games.step_at_random(random);
    const auto [from, actions, outcomes] = games.transitions();
    for (int lane = 0; lane < games.lanes(); ++lane) {
      if (outcomes.ends[lane] == End::restarted) continue;
      rows.append(nb::make_tuple(lane, plain(from[lane]), actions[lane], outcomes.rewards[lane],
                                 plain(outcomes.next[lane]),
                                 static_cast<int>(outcomes.ends[lane])));
    }
    games.move_on([](const run::Episodes::Finished& /*episode*/) {});
  }
  return rows;
}

/// One state and action of the model, as Gymnasium's `P` lists them.
nb::list outcomes_of(const Task& task, State state, Action action) {
  const Model* model = task.spec.model.get();
  if (model == nullptr || state >= model->states() || action < 0 || action >= model->actions()) {
    throw nb::index_error("the world's model has no such state and action");
  }
  nb::list rows;
  for (const auto& [probability, reward, next, terminated] : model->outcomes(state, action)) {
    rows.append(nb::make_tuple(probability, next, reward, terminated));
  }
  return rows;
}

/// The name, type and help of each setting, and whether it shapes a world.
nb::list describe_fields() {
  nb::list rows;
  for (const Field& field : fields()) {
    rows.append(nb::make_tuple(field.name, field.help, field.fallback, field.holds<std::string>(),
                               field.group == Field::Group::world));
  }
  return rows;
}

nb::object stored_run(const std::string& folder) {
  const auto stored = run::stored_settings(folder);
  if (!stored) return nb::none();
  return nb::make_tuple(stored->world, to_texts(stored->settings));
}

void film(const std::string& run, const std::string& world, const Settings& settings,
          const std::string& file) {
  call(nb::module_::import_("qlearn._video").attr("film"), run, world, to_texts(settings), file);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetString(error_class("InputError").ptr(), error.what());
  } catch (const Error& error) {
    PyErr_SetString(error_class("Error").ptr(), error.what());
  }
}

void bind(nb::module_& module) {
  // An agent that lives until the interpreter ends is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_agent(module);
  bind_logs(module);
  bind_many(module);

  nb::class_<Task>(module, "Task")
      .def_static("open", open_task)
      .def_static("of_source",
                  [](nb::handle source, const nb::dict& settings) {
                    return Task{source_world(source, to_settings(settings)), true};
                  })
      .def_static("of_table",
                  [](const std::string& name, nb::handle codec, nb::handle table,
                     const nb::dict& settings) {
                    return Task{table_world(name, codec, table, to_settings(settings))};
                  })
      .def("limits",
           [](const Task& task) {
             return nb::make_tuple(task.spec.traits.time_limit, task.spec.traits.reward_threshold);
           })
      .def("sample", sample)
      .def("outcomes", outcomes_of);

  module.def("train", train_task);
  module.def("solve", solve_task);
  module.def("evaluate", evaluate_agent);
  module.def("stored_run", stored_run);
  module.def("fields", describe_fields);
  module.def("check", [](const nb::dict& settings) { return to_texts(to_settings(settings)); });
  module.def("is_table", [](std::string_view algo) {
    Settings settings;
    settings.set("algo", algo);
    return is_table(*settings.algo);
  });
  module.def("version", version);
  module.def("command",
             [](const std::vector<std::string>& words, nb::handle host, nb::handle read_log) {
               api::Hooks hooks = hooks_of_host(host);
               hooks.read_log = [&](std::string_view name) { return to_csv(call(read_log, name)); };
               hooks.film = film;
               return cli::run(words, cli::Console::standard(), hooks);
             });
}

}  // namespace
}  // namespace qlearn::python

NB_MODULE(_native, module) {
  qlearn::python::bind(module);
}
