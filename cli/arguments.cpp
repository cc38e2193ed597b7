#include "arguments.hpp"

#include <array>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "api/logs.hpp"
#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "qlearn/verbs.hpp"
#include "run/settings_file.hpp"

namespace qlearn::cli {
namespace {

constexpr std::array group_titles{"Common",   "The run",   "Exploring", "Tables",
                                  "Networks", "The world", "Logs"};

void add_setting(CLI::App& command, const Field& field, Settings& settings,
                 const std::string& flag) {
  std::string help(field.help);
  if (!field.fallback.empty()) help += fmt::format(" (default: {})", field.fallback);
  CLI::Option* option = nullptr;
  if (field.holds<bool>()) {
    const std::string both = field.fallback.empty() ? flag : flag + ",!--no-" + flag.substr(2);
    option = command.add_flag_function(
        both, [&](std::int64_t count) { field.read(settings, count > 0 ? "true" : "false"); },
        help);
  } else {
    option = command.add_option_function<std::string>(
        flag, [&](const std::string& text) { field.read(settings, text); }, help);
    option->type_name("X");
  }
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  if (field.name == "world_arg" || field.name == "vary")
    option->multi_option_policy(CLI::MultiOptionPolicy::Join);
  option->group(group_titles.at(std::to_underlying(field.group)));
}

/// Adds the settings that are named, and those that shape a world.
void add_settings(CLI::App& command, Settings& settings,
                  std::initializer_list<std::string_view> names) {
  for (const Field& field : fields()) {
    if (field.group == Field::Group::world || std::ranges::contains(names, field.name)) {
      add_setting(command, field, settings, field.flag());
    }
  }
}

/// Names the first word that the command did not understand, and the nearest that it would have.
void refuse_leftovers(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  const CLI::App& command = chosen.empty() ? app : *chosen.front();
  const auto leftovers = app.remaining(true);
  if (leftovers.empty()) return;
  std::vector<std::string> known;
  for (const CLI::App* verb : command.get_subcommands(nullptr)) known.push_back(verb->get_name());
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
  const std::string name = chosen.empty() ? "qlearn" : "qlearn " + command.get_name();
  if (word == "true" || word == "false") {
    refuse("{} does not take '{}'. A switch has no value, as in --double or --no-double", name,
           word);
  }
  if (to_number(word))
    refuse("{} does not take '{}'. Join a list with commas, as in --hidden 64,64", name, word);
  refuse("{} does not take '{}'.{} See '{} --help'.", name, word,
         did_you_mean(word, std::vector<std::string_view>(known.begin(), known.end())), name);
}

Format format_of(std::string_view asked, std::string_view file) {
  const std::string name = lowercase(asked.empty() ? split(file, ".").back() : asked);
  if (name == "csv") return Format::csv;
  if (name == "onnx") return Format::onnx;
  if (name == "c" || name == "h") return Format::c;
  if (asked.empty()) refuse("cannot tell the format from '{}'. Add --format csv, onnx or c", file);
  refuse("there is no format '{}'. Choose csv, onnx or c", asked);
}

}  // namespace

Arguments parse_arguments(std::span<const std::string> words) {
  Arguments given;
  std::string config, format;
  CLI::App app("Q-learning, from the textbook's grid to deep networks. Try: qlearn train grid",
               "qlearn");
  app.set_version_flag("--version", fmt::format("qlearn {}\n", version()));
  app.allow_extras()->require_subcommand(0, 1);
  const auto add_command = [&](const char* name, const char* summary) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, summary);
    command.add_flag("--json", given.json, "Print one JSON object, and nothing else, on stdout");
    return command;
  };
  const auto add_world = [&](CLI::App& command, const char* help) {
    command.add_option("WORLD", given.world, help);
  };
  const auto add_run = [&](CLI::App& command) {
    command.add_option("RUN", given.run, "A run folder")->required();
  };
  const auto add_config = [&](CLI::App& command) {
    command.add_option("--config", config, "A TOML file of settings, which flags override")
        ->type_name("FILE");
  };

  CLI::App& train = add_command("train", "Learn by acting in a world");
  add_world(train, "A built-in world (see 'qlearn list') or a world file");
  add_config(train);
  for (const Field& field : fields()) {
    if (field.group != Field::Group::log) add_setting(train, field, given.settings, field.flag());
  }
  train.get_option("--vary")->group("");

  CLI::App& sweep = add_command("sweep", "Rank combinations of settings, each over several seeds");
  add_world(sweep, "A built-in world (see 'qlearn list') or a world file");
  add_config(sweep);
  for (const Field& field : fields()) {
    if (field.group != Field::Group::log) add_setting(sweep, field, given.settings, field.flag());
  }
  sweep.get_option("--record")->group("");

  CLI::App& solve = add_command("solve", "Plan exactly from a known model");
  add_world(solve, "A finite built-in world or a world file");
  add_config(solve);
  add_settings(solve, given.settings, {"gamma", "out"});

  CLI::App& fit = add_command("fit", "Learn from a log of past decisions, with no world");
  fit.add_option("LOG", given.world,
                 "A CSV or TSV file with a state, an action and a reward in each row");
  add_config(fit);
  for (const Field& field : fields()) {
    if (api::is_for_fit(field)) add_setting(fit, field, given.settings, field.flag());
  }
  fit.get_option("--algo")->group("");
  fit.get_option("--gamma")->description("The discount (default: 0.99)");
  fit.get_option("--steps")->description(
      "A network's updates (default: 20000 to 200000, by the horizon)");
  fit.get_option("--max-episode-steps")
      ->description(
          "The time limit that the log's episodes ran under; 0 means none (default: inferred)");

  CLI::App& eval =
      add_command("eval", "Play a saved policy greedily, or estimate its value from a log");
  add_run(eval);
  add_world(eval, "The world to play in (default: the run's own)");
  add_setting(eval, find_field("eval_episodes"), given.settings, "--episodes");
  eval.add_option("--log", given.file, "Estimate the policy's value from this log, with no world")
      ->type_name("FILE");
  eval.add_option("--video", given.video,
                  "Also film an episode of a Gymnasium world, as .mp4 or .gif")
      ->type_name("FILE");
  add_settings(eval, given.settings,
               {"seed", "max_episode_steps", "record", "columns", "gamma", "steps"});
  eval.get_option("--gamma")->group("Logs")->description("The discount (default: the run's own)");
  eval.get_option("--steps")->group("Logs")->description(
      "The updates of each network that values the policy");

  CLI::App& show = add_command("show", "Print a saved policy and its Q values");
  add_run(show);
  show.add_option_function<std::string>(
      "--state", [&](const std::string& state) { given.state = state; },
      "Only this state: its label, or numbers as in 0.1,0,0,0");

  CLI::App& predict = add_command("predict", "Add a policy's actions to a CSV of states");
  add_run(predict);
  predict.add_option("FILE", given.file, "A CSV with one state a row")->required();
  predict.add_option("--out", given.out, "A new file (default: stdout)")->type_name("FILE");

  CLI::App& report = add_command("report", "Write one HTML page that shows what was learned");
  report.add_option("RUN", given.runs, "Run folders, or folders that hold them")->required();
  report.add_option("--out", given.out, "A new file (default: report.html, then report-2.html...)")
      ->type_name("FILE");

  CLI::App& exporter = add_command("export", "Write a policy as CSV, ONNX or a C header");
  add_run(exporter);
  exporter.add_option("--out", given.out, "A new file")->type_name("FILE")->required();
  exporter.add_option("--format", format, "csv, onnx or c (default: by the file's extension)");

  add_command("list", "Name the built-in worlds and the algorithms");

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& call) {
    return {.help = call.what()};
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help()};
  } catch (const CLI::ParseError& error) {
    refuse("{}. See --help.", error.what());
  }
  refuse_leftovers(app);
  if (app.get_subcommands().empty()) refuse("name a command.\n\n{}", trim(app.help()));
  given.command = app.get_subcommands().front()->get_name();

  if (exporter.parsed()) given.format = format_of(format, given.out);
  if (!config.empty()) {
    const auto file = run::SettingsFile::read(config);
    given.settings = overlay(file.settings, given.settings);
    if (given.world.empty()) given.world = file.world;
  }
  return given;
}

}  // namespace qlearn::cli
