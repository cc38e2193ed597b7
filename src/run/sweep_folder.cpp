#include "run/sweep_folder.hpp"

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "io/files.hpp"
#include "run/folder.hpp"

namespace qlearn::run {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

bool has_run_its_length(const Json& result, const Settings& settings) {
  const std::string stopped = result.at("stopped");
  if (stopped == "interrupted") return false;
  return !settings.steps || result.at("steps") == *settings.steps ||
         (stopped == "threshold" && settings.stop_at) ||
         (stopped == "episodes" && settings.episodes);
}

Json json_of(const Seeds& seeds) {
  const auto if_scored = [&](double number) { return seeds.iqm ? Json(number) : Json(); };
  Json json = {{"settings", Json::object()},      {"iqm", if_scored(seeds.iqm.value_or(0))},
               {"low", if_scored(seeds.low)},     {"high", if_scored(seeds.high)},
               {"steps", if_scored(seeds.steps)}, {"runs", Json::array()},
               {"failed", Json::array()}};
  for (const auto& [name, value] : seeds.varied) json["settings"][name] = value;
  for (const SeedRun& run : seeds.runs) {
    Json entry = run.mean ? Json::parse(run.json) : Json{{"error", run.error}};
    entry["run"] = run.folder;
    entry["seed"] = run.seed;
    if (run.mean || !run.error.empty()) json[run.mean ? "runs" : "failed"].push_back(entry);
  }
  return json;
}

}  // namespace

SweepFolder::SweepFolder(SettingsFile plan, bool is_resumed)
    : path_(*plan.settings.out),
      is_new_(!is_resumed),
      was_there_(fs::exists(path_)),
      lock_(created(path_)) {
  if (is_new_ && fs::exists(path_ / sweep_plan_name)) {
    refuse(
        "{} holds runs, and nothing is ever overwritten. Choose another folder, or continue "
        "them with --resume",
        path_.string());
  }
  if (is_new_) check_is_vacant(path_);
  // Where and how widely to run is said anew each time.
  plan.settings.out = plan.settings.ray = std::nullopt;
  plan.settings.resume = std::nullopt;
  plan.settings.threads = std::nullopt;
  io::write_file(path_ / sweep_plan_name, plan.toml());
}

SweepFolder::~SweepFolder() {
  std::error_code ignored;
  const fs::directory_iterator entries(path_, ignored);
  if (!is_new_ || std::distance(begin(entries), end(entries)) > 1) return;
  fs::remove(path_ / sweep_plan_name, ignored);
  if (!was_there_) fs::remove(path_, ignored);
}

void SweepFolder::write_summary(const Sweep& sweep) const {
  io::write_file(path_ / "summary.json", to_json(sweep) + '\n');
}

std::optional<SettingsFile> plan_to_resume(const Settings& settings) {
  if (!settings.resume.value_or(false) || !settings.out) return std::nullopt;
  const fs::path file = fs::path(*settings.out) / sweep_plan_name;
  if (!fs::exists(file)) return std::nullopt;
  return SettingsFile::read(file);
}

SeedRun read_seed_run(const Settings& settings) {
  constexpr std::size_t largest_result = 1U << 24U;
  SeedRun run{*settings.seed, *settings.out};
  const fs::path file = fs::path(run.folder) / "result.json";
  if (std::error_code unreadable; !fs::exists(file, unreadable)) return run;
  try {
    run.json = io::read_file(file, largest_result);
    const Json result = Json::parse(run.json);
    run.steps = result.at("steps");
    if (!has_run_its_length(result, settings)) return run;
    for (const Json& warning : result.at("warnings"))
      run.warnings.push_back({warning.at("code"), warning.at("message")});
    run.mean = result.at("eval").at("mean").get<double>();
    return run;
  } catch (const Json::exception&) {
    refuse("{} is not a run's result. Delete it, and the run will write it again", file.string());
  }
}

std::string to_json(const Sweep& sweep) {
  Json json = {{"run", sweep.folder}, {"world", sweep.world}};
  if (sweep.ranking.front().varied.empty()) {
    json.update(json_of(sweep.ranking.front()));
    json.erase("settings");
  } else {
    for (const Seeds& seeds : sweep.ranking) {
      json["ranking"].push_back(json_of(seeds));
      json["ranking"].back()["leader"] = seeds.is_leader;
    }
    json["winner"] = sweep.winner ? json_of(*sweep.winner) : Json();
  }
  json["interrupted"] = sweep.interrupted;
  json["warnings"] = Json::array();
  for (const auto& [code, message] : sweep.warnings)
    json["warnings"].push_back({{"code", code}, {"message", message}});
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace qlearn::run
