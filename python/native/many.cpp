#include "many.hpp"

#include <algorithm>
#include <csignal>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "api/compare.hpp"
#include "api/sweep.hpp"
#include "core/fail.hpp"
#include "io/files.hpp"
#include "present/ranking.hpp"
#include "qlearn/agent.hpp"
#include "run/pool.hpp"
#include "run/sweep_folder.hpp"
#include "worlds.hpp"

namespace qlearn::python {
namespace {

/// A `qlearn._jobs.Pool`.
class HostPool final : public run::Pool {
 public:
  explicit HostPool(nb::object pool) : pool_(std::move(pool)) {}

  void start(std::vector<run::Job> jobs) override {
    nb::list listed;
    for (const auto& [world, settings] : jobs)
      listed.append(nb::make_tuple(world->name, to_texts(settings)));
    call(pool_.attr("start"), listed);
  }

  std::optional<Ending> wait() override {
    const nb::object ending = call(pool_.attr("wait"));
    if (ending.is_none()) return std::nullopt;
    return Ending{nb::cast<std::size_t>(ending[0]), nb::cast<std::string>(ending[1]),
                  nb::cast<bool>(ending[2])};
  }

  void interrupt() override { call(pool_.attr("interrupt")); }

 private:
  nb::object pool_;
};

/// Lets other Python threads run while the engine's own do.
class UnlockedPool final : public run::Pool {
 public:
  explicit UnlockedPool(std::unique_ptr<run::Pool> threads) : threads_(std::move(threads)) {}

  void start(std::vector<run::Job> jobs) override { threads_->start(std::move(jobs)); }
  void interrupt() override { threads_->interrupt(); }

  std::optional<Ending> wait() override {
    const nb::gil_scoped_release unlocked;
    return threads_->wait();
  }

 private:
  std::unique_ptr<run::Pool> threads_;
};

/// A Python function of a state's label or a list of numbers, and of the allowed actions.
class Rule final : public Policy {
 public:
  Rule(nb::handle choose, const Spaces& spaces) : choose_(choose), spaces_(spaces) {}

  const Spaces& spaces() const override { return spaces_; }
  void q_values(Observation /*seen*/, std::span<float> q) const override {
    std::ranges::fill(q, 0);
  }

  Action act(Observation seen, Mask allowed) const override {
    const nb::object state = spaces_.size == 0
                                 ? nb::cast(spaces_.state_label(seen.state))
                                 : nb::cast(std::vector(seen.values.begin(), seen.values.end()));
    nb::list mask;
    for (Action a = 0; a < spaces_.actions; ++a) mask.append(allowed.allows(a));
    const auto action = nb::cast<Action>(call(choose_, state, mask));
    if (!allowed.allows(action)) {
      refuse(
          "the rule chose action {}, which is not allowed there. Give it a parameter 'mask', and "
          "choose among the actions that have a 1",
          spaces_.action_label(action));
    }
    return action;
  }

 private:
  nb::handle choose_;
  const Spaces& spaces_;
};

nb::tuple compare_agent(const Agent& agent, nb::handle other, const Task& task,
                        const nb::dict& texts) {
  const auto rival = nb::isinstance<Agent>(other) ? nb::cast<const Agent&>(other).policy()
                                                  : std::make_shared<Rule>(other, task.spec.spaces);
  const api::Comparison result =
      api::compare(*agent.policy(), *rival, task.spec, to_settings(texts), [] {
        if (PyErr_CheckSignals() != 0) nb::raise_python_error();
      });
  nb::list doubts;
  for (const auto& [code, message] : result.warnings) doubts.append(nb::make_tuple(code, message));
  return nb::make_tuple(result.own, result.other, result.own_mean, result.other_mean,
                        result.lead.low, result.lead.high, doubts);
}

nb::tuple train_many(bool varies, const std::string& world, const nb::dict& texts, nb::handle host,
                     nb::handle goes_on) {
  const Sweep sweep = api::train_many(
      varies ? api::Many::sweep : api::Many::seeds, world, to_settings(texts),
      [&](std::int64_t /*done*/, std::int64_t /*runs*/) { return nb::cast<bool>(goes_on()); },
      hooks_of_host(host));
  return nb::make_tuple(run::to_json(sweep), present::summary(sweep));
}

/// Python cannot put back a handler that it did not install, such as the command line's.
void keeping_sigterm(nb::handle work) {
  struct Kept {
    Kept() { sigaction(SIGTERM, nullptr, &handler); }
    ~Kept() { sigaction(SIGTERM, &handler, nullptr); }
    struct sigaction handler{};
  } const kept;
  work();
}

}  // namespace

api::Hooks hooks_of_host(nb::handle host) {
  api::Hooks hooks = hooks_of(host);
  hooks.open_pool = [host](const Settings& plan,
                           std::unique_ptr<run::Pool> threads) -> std::unique_ptr<run::Pool> {
    nb::object pool = call(host.attr("open_pool"), to_texts(plan), run::side_by_side(plan));
    if (pool.is_none()) return std::make_unique<UnlockedPool>(std::move(threads));
    return std::make_unique<HostPool>(std::move(pool));
  };
  return hooks;
}

void bind_many(nb::module_& module) {
  module.def("asks_for_many",
             [](const nb::dict& texts) { return api::asks_for_many(to_settings(texts)); });
  module.def("train_many", train_many);
  module.def("compare", compare_agent);
  module.def("write_file", [](const std::string& path, const nb::bytes& content) {
    io::write_file(path, std::string_view(content.c_str(), content.size()));
  });
  module.def("keeping_sigterm", keeping_sigterm);
}

}  // namespace qlearn::python
