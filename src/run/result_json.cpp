#include "run/result_json.hpp"

#include <array>

#include <nlohmann/json.hpp>

#include "core/fields.hpp"

namespace qlearn::run {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const Score& score) {
  Json json = {{"episodes", score.episodes}, {"mean", score.mean},     {"low", score.low},
               {"high", score.high},         {"length", score.length}, {"cut", score.cut},
               {"guessed", score.guessed},   {"unseen", score.unseen}};
  if (score.earned) json["earned"] = *score.earned;
  return json;
}

Json json_of(const std::vector<Warning>& warnings) {
  Json list = Json::array();
  for (const auto& [code, message] : warnings)
    list.push_back({{"code", code}, {"message", message}});
  return list;
}

Json json_of(const Estimate& estimate) {
  return {{"mean", or_null(estimate.mean)},
          {"low", or_null(estimate.low)},
          {"high", or_null(estimate.high)}};
}

Json json_of(const Assessment& assessment) {
  const auto& [states, pairs, thin_steps, compared, agreement] = assessment.coverage;
  const Reading& log = assessment.log;
  Json columns = Json::object();
  for (const auto& [role, names] : log.roles) columns[role] = names;
  return {
      {"rows", log.rows},
      {"episodes", log.episodes},
      {"cut", log.cut},
      {"columns", columns},
      {"unused", log.unused},
      {"notes", log.notes},
      {"gamma", assessment.gamma},
      {"estimate", json_of(assessment.estimate)},
      {"importance", assessment.importance ? json_of(*assessment.importance) : Json()},
      {"effective_episodes", assessment.importance ? Json(assessment.effective_episodes) : Json()},
      {"logged", json_of(assessment.logged)},
      {"logged_return", assessment.logged_return},
      {"coverage",
       {{"states", states > 0 ? Json(states) : Json()},
        {"pairs", states > 0 ? Json(pairs) : Json()},
        {"thin_steps", or_null(thin_steps)},
        {"compared", or_null(compared)},
        {"agreement", agreement}}},
      {"warnings", json_of(assessment.warnings)}};
}

}  // namespace

std::string_view name_of(Stopped stopped) {
  constexpr std::array names{"steps",  "episodes", "converged",  "threshold",
                             "budget", "callback", "interrupted"};
  return names.at(static_cast<std::size_t>(stopped));
}

std::string to_json(const Score& score) {
  return dump(json_of(score));
}

std::string to_json(const Run& trained) {
  const Result& result = *trained.result;
  Json json = {{"run", or_null(trained.settings.out)},
               {"world", trained.world},
               {"algo", qlearn::name_of(*trained.settings.algo)},
               {"steps", result.steps},
               {"episodes", result.episodes},
               {"updates", result.updates},
               {"train_seconds", result.train_seconds},
               {"steps_per_second", static_cast<double>(result.steps) / result.train_seconds},
               {"stopped", name_of(result.stopped)},
               {"train_mean", or_null(result.train_mean)},
               {"value", or_null(result.value)},
               {"eval", result.eval ? json_of(*result.eval) : Json()},
               {"warnings", json_of(result.warnings)}};
  if (result.optimal_value) json["optimal_value"] = *result.optimal_value;
  if (result.policy_value) json["policy_value"] = *result.policy_value;
  if (result.threshold) json["threshold"] = *result.threshold;
  if (trained.settings.trace) json["trace"] = result.trace;
  return dump(json);
}

std::string to_json(const Solved& solved) {
  return dump({{"run", or_null(solved.run.settings.out)},
               {"world", solved.run.world},
               {"states", solved.run.policy->spaces().states},
               {"value", solved.value},
               {"error_bound", solved.error_bound}});
}

std::string to_json(const Assessment& assessment) {
  return dump(json_of(assessment));
}

std::string to_json(const Fitted& fitted) {
  Json json = {{"run", or_null(fitted.run.settings.out)},
               {"log", fitted.run.world},
               {"algo", qlearn::name_of(*fitted.run.settings.algo)},
               {"updates", fitted.updates},
               {"train_seconds", fitted.train_seconds},
               {"interrupted", fitted.interrupted}};
  json.update(json_of(fitted.assessment));
  return dump(json);
}

}  // namespace qlearn::run
