#include <fmt/ranges.h>

#include "api/logs.hpp"
#include "call.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "present/assessment.hpp"
#include "present/progress_bar.hpp"
#include "present/terminal.hpp"
#include "run/result_json.hpp"
#include "run/warnings.hpp"

namespace qlearn::cli {
namespace {

Status eval_on_log(const Call& call, const Run& saved) {
  if (!call.given.video.empty()) refuse("a --video needs a world to play in, and not a --log");
  if (!call.given.world.empty()) refuse("name a world or a --log, not both");
  const Assessment assessment = [&] {
    present::ProgressBar bar(call.console.err, call.console.columns);
    return assess(saved, api::open_log(call.given.file, call.hooks), call.given.settings,
                  [&](const Progress& progress) {
                    if (progress.steps > 0) bar.show(progress);
                    return Order::go_on;
                  });
  }();
  call.print(run::to_json(assessment), present::summary(assessment.log) + '\n' +
                                           present::summary(assessment, saved.policy->spaces()));
  call.warn(assessment.warnings);
  return done;
}

}  // namespace

Status eval(const Call& call) {
  const Run saved = load(call.given.run);
  if (!call.given.file.empty()) return eval_on_log(call, saved);
  Settings settings = call.given.settings;
  if (settings.columns || settings.gamma || settings.steps)
    refuse("--columns, --gamma and --steps are for an estimate from a --log. Leave them out");
  if (call.given.world.empty() && !saved.policy->spaces().features.empty())
    refuse(
        "this policy was fitted to a log, and has no world of its own. Name one, or add --log "
        "FILE");
  if (call.given.world.empty()) {
    Settings own = api::world_settings(saved.settings);
    own.max_episode_steps = saved.settings.max_episode_steps;
    settings = overlay(own, settings);
  }
  if (has_large_cnn(saved.settings))
    settings = overlay({.eval_episodes = saved.settings.eval_episodes}, settings);
  const WorldSpec world = api::open_world(call.given.world.empty() ? saved.world : call.given.world,
                                          settings, call.hooks);
  if (!call.given.video.empty() && !call.hooks.film) {
    refuse(
        "--video needs the qlearn command of the Python package: pip install '.[video]' in "
        "qlearn's source folder");
  }
  const Score score = evaluate(*saved.policy, world, settings);
  if (!call.given.video.empty())
    call.hooks.film(call.given.run, world.name, settings, call.given.video);
  call.print(run::to_json(score),
             present::summary(score) +
                 (call.given.video.empty() ? "" : fmt::format("Wrote {}\n", call.given.video)));
  call.warn(run::doubts_about(score));
  return done;
}

Status show(const Call& call) {
  const Run saved = load(call.given.run);
  const Spaces& spaces = saved.policy->spaces();
  const auto model = api::model_of(saved);
  const present::Viewer viewer(*saved.policy, model.get());
  if (spaces.kind == Spaces::Kind::image) {
    refuse(
        "this policy is for images, which cannot be listed or typed. Use eval, or q_values in "
        "Python");
  }
  if (!call.given.state && spaces.kind == Spaces::Kind::vector) {
    std::vector<std::string> example(offline::count_parts(spaces), "0");
    for (std::size_t i = 0; i < spaces.features.size(); ++i) {
      if (!spaces.features[i].categories.empty()) example[i] = spaces.features[i].categories[0];
    }
    example.resize(std::min<std::size_t>(example.size(), 12));
    refuse("this policy is for {}, so its states cannot be listed. Name one, as in --state {}",
           spaces.describe(), fmt::join(example, ","));
  }
  const auto views =
      call.given.state ? std::vector{viewer.view(*call.given.state)} : viewer.views();
  if (call.given.state && !views[0].doubts.empty()) call.warn({{"outside", views[0].doubts}});
  if (call.given.json) return call.print(present::to_json(views, spaces), "");
  const std::string arrows = call.given.state ? "" : present::arrows(viewer, call.console.colour);
  return call.print("", present::q_table(views, spaces) + (arrows.empty() ? "" : "\n") + arrows);
}

Status predict(const Call& call) {
  if (call.given.json && call.given.out.empty())
    refuse("with --json the rows need a file. Add --out FILE");
  const Run saved = load(call.given.run);
  Predicted count;
  const auto write = [&](std::ostream& out) {
    count = qlearn::predict(saved, call.given.file, out);
  };
  call.given.out.empty() ? write(call.console.out) : io::write_new_file(call.given.out, write);
  call.print(
      fmt::format(R"({{"out":{},"rows":{},"no_data":{},"outside":{}}})",
                  present::json_text(call.given.out), count.rows, count.no_data, count.outside),
      call.given.out.empty() ? "" : fmt::format("Wrote {}\n", call.given.out));
  if (count.no_data > 0) {
    call.warn(
        {{"no-data", fmt::format("the policy never acted in the state of {} of the {} rows, so "
                                 "their action is 'no data'",
                                 with_commas(count.no_data), with_commas(count.rows))}});
  }
  if (count.outside > 0) {
    call.warn(
        {{"outside", fmt::format("{} of the {} rows hold a number outside the log's range, so "
                                 "their action is a guess. The column 'note' says which",
                                 with_commas(count.outside), with_commas(count.rows))}});
  }
  return done;
}

Status report(const Call& call) {
  std::vector<Run> runs;
  for (const std::string& folder : call.given.runs)
    std::ranges::move(load_all(folder), std::back_inserter(runs));
  std::string file = call.given.out.empty() ? "report.html" : call.given.out;
  for (int number = 2; call.given.out.empty() && std::filesystem::exists(file); ++number)
    file = fmt::format("report-{}.html", number);
  io::write_new_file(file, [&](std::ostream& out) { out << qlearn::report(runs); });
  return call.print(fmt::format(R"({{"out":{},"runs":{}}})", present::json_text(file), runs.size()),
                    fmt::format("Wrote {}\n", file));
}

Status export_policy(const Call& call) {
  qlearn::export_policy(load(call.given.run), call.given.format, call.given.out);
  return call.print(fmt::format(R"({{"out":{}}})", present::json_text(call.given.out)),
                    fmt::format("Wrote {}\n", call.given.out));
}

}  // namespace qlearn::cli
