#include <filesystem>

#include <unistd.h>

#include "api/logs.hpp"
#include "api/sweep.hpp"
#include "api/train.hpp"
#include "call.hpp"
#include "core/fail.hpp"
#include "interrupts.hpp"
#include "present/assessment.hpp"
#include "present/progress_bar.hpp"
#include "present/ranking.hpp"
#include "present/terminal.hpp"
#include "run/folder.hpp"
#include "run/result_json.hpp"
#include "run/sweep_folder.hpp"

namespace qlearn::cli {
namespace {

/// Gives a run that names no folder a new one under runs/, and takes it back if it stays empty.
class DefaultFolder {
 public:
  explicit DefaultFolder(Arguments& arguments) {
    if (arguments.settings.out || arguments.settings.resume) return;
    path_ = run::new_folder("runs", arguments.world);
    arguments.settings.out = path_.string();
  }
  DefaultFolder(const DefaultFolder&) = delete;
  DefaultFolder& operator=(const DefaultFolder&) = delete;
  ~DefaultFolder() {
    if (!path_.empty() && rmdir(path_.c_str()) == 0) rmdir("runs");
  }

 private:
  std::filesystem::path path_;
};

/// Calls `work` with a callback that shows progress, and that passes on a first Ctrl-C.
template <class Work>
auto watched(const Console& console, Work work) {
  const Interrupts interrupts;
  present::ProgressBar bar(console.err, console.columns);
  return work([&](const Progress& progress) {
    if (progress.steps > 0) bar.show(progress);
    return interrupts.requested() ? Order::interrupt : Order::go_on;
  });
}

/// The Q table and the arrows, each if it fits on a screen.
std::string first_look(const Run& run, const Console& console) {
  const Spaces& spaces = run.policy->spaces();
  const bool table_fits =
      spaces.kind == Spaces::Kind::finite && spaces.states <= 30 && spaces.actions <= 10;
  const bool grid_fits = spaces.grid && spaces.grid->rows <= 50 && spaces.grid->columns <= 60;
  if (!table_fits && !grid_fits) return "";
  const auto model = api::model_of(run);
  const present::Viewer viewer(*run.policy, model.get());
  return (table_fits ? present::q_table(viewer.views(), spaces) + '\n' : "") +
         (grid_fits ? present::arrows(viewer, console.colour) + '\n' : "");
}

Status train_many(api::Many kind, Call& call) {
  const DefaultFolder folder(call.given);
  const Sweep result = [&] {
    const Interrupts interrupts;
    present::ProgressBar bar(call.console.err, call.console.columns);
    const auto watch = [&](std::int64_t finished, std::int64_t runs) {
      bar.show({.steps = finished,
                .share_done = static_cast<double>(finished) / static_cast<double>(runs)},
               fmt::format("of {} runs done", runs));
      return !interrupts.requested();
    };
    return api::train_many(kind, call.given.world, call.given.settings, watch, call.hooks);
  }();
  call.print(run::to_json(result), present::summary(result));
  call.warn(result.warnings);
  if (!result.interrupted) return done;
  call.console.err << "To go on: qlearn " << call.given.command << " --resume --out "
                   << std::filesystem::path(result.folder) << '\n';
  return interrupted;
}

}  // namespace

Status sweep(Call& call) {
  return train_many(api::Many::sweep, call);
}

Status train(Call& call) {
  if (api::asks_for_many(call.given.settings)) return train_many(api::Many::seeds, call);
  const DefaultFolder folder(call.given);
  const Run trained = watched(call.console, [&](const Callback& watch) {
    return api::train(call.given.world, call.given.settings, watch, call.hooks);
  });
  call.print(run::to_json(trained), call.given.json ? ""
                                                    : present::trace(*trained.result) +
                                                          first_look(trained, call.console) +
                                                          present::summary(trained));
  call.warn(trained.result->warnings);
  if (trained.result->stopped != Stopped::interrupted) return done;
  call.console.err << "To go on: qlearn train --resume --out "
                   << std::filesystem::path(*trained.settings.out) << '\n';
  return interrupted;
}

Status solve(Call& call) {
  if (call.given.world.empty()) refuse("name a world, as in 'qlearn solve FrozenLake-v1'");
  const WorldSpec world = api::open_world(call.given.world, call.given.settings, call.hooks);
  const DefaultFolder folder(call.given);
  const Solved solved = qlearn::solve(world, call.given.settings);
  return call.print(
      run::to_json(solved),
      call.given.json ? "" : first_look(solved.run, call.console) + present::summary(solved));
}

Status fit(Call& call) {
  if (call.given.world.empty()) refuse("name a log, as in 'qlearn fit offers.csv'");
  const LogSource log = api::open_log(call.given.world, call.hooks);
  const DefaultFolder folder(call.given);
  const Fitted fitted = watched(call.console, [&](const Callback& watch) {
    return qlearn::fit(log, call.given.settings, watch);
  });
  if (!fitted.run.policy) {
    call.console.err << "Interrupted before there was a policy to save.\n";
    return interrupted;
  }
  const Assessment& assessment = fitted.assessment;
  call.print(run::to_json(fitted),
             call.given.json
                 ? ""
                 : fmt::format("{}\n{}{}Saved in {}\n", present::summary(assessment.log),
                               first_look(fitted.run, call.console),
                               present::summary(assessment, fitted.run.policy->spaces()),
                               *fitted.run.settings.out));
  call.warn(assessment.warnings);
  return fitted.interrupted ? interrupted : done;
}

}  // namespace qlearn::cli
