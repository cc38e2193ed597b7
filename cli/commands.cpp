#include "commands.hpp"

#include <filesystem>
#include <iostream>

#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "api/train.hpp"
#include "arguments.hpp"
#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "interrupts.hpp"
#include "io/files.hpp"
#include "present/progress_bar.hpp"
#include "present/terminal.hpp"
#include "qlearn/verbs.hpp"
#include "run/folder.hpp"
#include "run/result_json.hpp"
#include "run/warnings.hpp"

namespace qlearn::cli {
namespace {

enum Status : std::uint8_t { done = 0, failed = 1, bad_input = 2, interrupted = 130 };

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

class Command {
 public:
  Command(Arguments arguments, const Console& console, const api::Hooks& hooks)
      : given_(std::move(arguments)), console_(console), hooks_(hooks) {}

  Status run() {
    if (given_.command == "train") return train();
    if (given_.command == "solve") return solve();
    if (given_.command == "eval") return eval();
    if (given_.command == "show") return show();
    if (given_.command == "predict") return predict();
    if (given_.command == "export") return export_policy();
    if (given_.command == "list") return print(present::catalog_json(), present::catalog_text());
    return print("", given_.help);
  }

 private:
  Status train() {
    const DefaultFolder folder(given_);
    const Run trained = [&] {
      const Interrupts interrupts;
      present::ProgressBar bar(console_.err, console_.columns);
      const auto watch = [&](const Progress& progress) {
        bar.show(progress);
        return interrupts.requested() ? Order::interrupt : Order::go_on;
      };
      return api::train(given_.world, given_.settings, watch, hooks_);
    }();
    print(run::to_json(trained),
          given_.json ? "" : first_look(trained) + present::summary(trained));
    warn(trained.result->warnings);
    if (trained.result->stopped != Stopped::interrupted) return done;
    console_.err << "To go on: qlearn train --resume --out "
                 << std::filesystem::path(*trained.settings.out) << '\n';
    return interrupted;
  }

  Status solve() {
    if (given_.world.empty()) refuse("name a world, as in 'qlearn solve FrozenLake-v1'");
    const WorldSpec world = api::open_world(given_.world, given_.settings, hooks_);
    const DefaultFolder folder(given_);
    const Solved solved = qlearn::solve(world, given_.settings);
    return print(run::to_json(solved),
                 given_.json ? "" : first_look(solved.run) + present::summary(solved));
  }

  Status eval() {
    const Run saved = load(given_.run);
    Settings settings = given_.settings;
    if (given_.world.empty()) {
      Settings own = api::world_settings(saved.settings);
      own.max_episode_steps = saved.settings.max_episode_steps;
      settings = overlay(own, settings);
    }
    const WorldSpec world =
        api::open_world(given_.world.empty() ? saved.world : given_.world, settings, hooks_);
    const Score score = evaluate(*saved.policy, world, settings);
    print(run::to_json(score), present::summary(score));
    warn(run::doubts_about(score));
    return done;
  }

  Status show() {
    const Run saved = load(given_.run);
    const Spaces& spaces = saved.policy->spaces();
    const auto model = api::model_of(saved);
    const present::Viewer viewer(*saved.policy, model.get());
    if (!given_.state && spaces.kind == Spaces::Kind::vector) {
      refuse("this policy is for {}, so its states cannot be listed. Name one, as in --state {}",
             spaces.describe(), fmt::join(std::vector(std::min(spaces.size, 12), 0), ","));
    }
    const auto views = given_.state ? std::vector{viewer.view(*given_.state)} : all_views(viewer);
    if (given_.json) return print(present::to_json(views, spaces), "");
    const std::string arrows = given_.state ? "" : present::arrows(viewer);
    return print("", present::q_table(views, spaces) + (arrows.empty() ? "" : "\n") + arrows);
  }

  Status predict() {
    if (given_.json && given_.out.empty())
      refuse("with --json the rows need a file. Add --out FILE");
    const Run saved = load(given_.run);
    Predicted count;
    const auto write = [&](std::ostream& out) { count = qlearn::predict(saved, given_.file, out); };
    given_.out.empty() ? write(console_.out) : io::write_new_file(given_.out, write);
    print(fmt::format(R"({{"out":{},"rows":{},"no_data":{}}})", present::json_text(given_.out),
                      count.rows, count.no_data),
          given_.out.empty() ? "" : fmt::format("Wrote {}\n", given_.out));
    if (count.no_data == 0) return done;
    warn({{"no-data", fmt::format("the table never acted in the state of {} of the {} rows, so "
                                  "their action is 'no data'",
                                  with_commas(count.no_data), with_commas(count.rows))}});
    return done;
  }

  Status export_policy() {
    qlearn::export_policy(load(given_.run), given_.format, given_.out);
    return print(fmt::format(R"({{"out":{}}})", present::json_text(given_.out)),
                 fmt::format("Wrote {}\n", given_.out));
  }

  /// The Q table and the arrows, each if it fits on a screen.
  std::string first_look(const Run& run) const {
    const Spaces& spaces = run.policy->spaces();
    const bool table_fits =
        spaces.kind == Spaces::Kind::finite && spaces.states <= 30 && spaces.actions <= 10;
    const bool grid_fits = spaces.grid && spaces.grid->rows <= 50 && spaces.grid->columns <= 60;
    if (!table_fits && !grid_fits) return "";
    const auto model = api::model_of(run);
    const present::Viewer viewer(*run.policy, model.get());
    return (table_fits ? present::q_table(all_views(viewer), spaces) + '\n' : "") +
           (grid_fits ? present::arrows(viewer) + '\n' : "");
  }

  static std::vector<present::StateView> all_views(const present::Viewer& viewer) {
    std::vector<present::StateView> views;
    for (const State state : viewer.states()) views.push_back(viewer.view(state));
    return views;
  }

  Status print(const std::string& json, const std::string& text) const {
    console_.out << (given_.json ? json + '\n' : text) << std::flush;
    if (!console_.out) fail("cannot write the result to stdout");
    return done;
  }

  void warn(const std::vector<Warning>& warnings) const {
    for (const auto& [code, message] : warnings)
      console_.err << "warning (" << code << "): " << message << '\n';
  }

  Arguments given_;
  const Console& console_;
  const api::Hooks& hooks_;
};

}  // namespace

Console Console::standard() {
  winsize size{};
  const bool is_terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
  const int columns = size.ws_col > 0 ? size.ws_col : 80;
  return {std::cout, std::cerr, is_terminal ? columns : 0};
}

int run(std::span<const std::string> words, const Console& console, const api::Hooks& hooks) {
  const auto report = [&](const char* message, Status status) {
    console.err << "error: " << message << '\n';
    return status;
  };
  try {
    return Command(parse_arguments(words), console, hooks).run();
  } catch (const InputError& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory", failed);
  } catch (const std::exception& error) {
    return report(error.what(), failed);
  }
}

}  // namespace qlearn::cli
