#include "offline/offline.hpp"

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "offline/estimate.hpp"
#include "offline/reader.hpp"
#include "offline/study.hpp"
#include "offline/translation.hpp"

namespace qlearn::offline {
namespace {

std::unique_ptr<Study> study_of(const Log& log, Settings& settings, const Callback& callback) {
  const Algo algo = log.spaces.size == 0 ? Algo::q : Algo::dqn;
  if (settings.algo.value_or(algo) != algo) {
    refuse("fit gives this log's states to algo {}, not {}. To change that, use --categorical",
           name_of(algo), name_of(*settings.algo));
  }
  return (algo == Algo::q ? table_study : network_study)(log, settings, callback);
}

/// Adds what does not depend on the kind of states.
void complete(Assessment& assessment, Reader& reader, const Choices& choices) {
  if (reader.has_probabilities() && !choices[0].empty()) {
    Importance importance(choices);
    reader.replay(importance);
    assessment.importance = importance.estimate();
    assessment.effective_episodes = importance.effective_episodes();
  }
  if (assessment.log.episodes < enough_episodes) {
    assessment.warnings.push_back(
        {"few-episodes",
         fmt::format("An interval needs {} episodes, and the log has {}. Log more, or cut long "
                     "ones up with a truncated column.",
                     enough_episodes, assessment.log.episodes)});
  }
  const Estimate& sampled = assessment.importance.value_or(Estimate());
  const Estimate& fitted = assessment.estimate;
  if (sampled.low && fitted.low && assessment.log.cut == 0 &&
      (*sampled.low > *fitted.high + 1e-6 * std::abs(*fitted.high) ||
       *sampled.high < *fitted.low - 1e-6 * std::abs(*fitted.low))) {
    assessment.warnings.push_back(
        {"estimates-differ",
         "The two estimates do not overlap. The state may leave out something that matters, or the "
         "logged probabilities may be wrong."});
  }
}

/// The setting `categorical` under which a log's states are of the policy's kind.
std::string categorical_for(const Spaces& spaces) {
  if (spaces.size == 0) return "all";
  std::string names;
  for (const Feature& feature : spaces.features) {
    if (!feature.categories.empty()) names += (names.empty() ? "" : ",") + feature.name();
  }
  return names.empty() ? "none" : names;
}

}  // namespace

double agreement(const Log& log, const std::vector<Action>& choices) {
  double steps = 0, agreed = 0;
  for (const Move& move : log.moves) {
    steps += move.count;
    agreed += choices[move.state] == move.action ? move.count : 0;
  }
  return agreed / steps;
}

std::vector<Action> choices_of(const Policy& policy, const Log& log) {
  std::vector<Action> choices;
  for (std::uint32_t state = 0; state < log.states(); ++state) {
    const Observation observation = log.observation(state);
    choices.push_back(policy.knows(observation) ? policy.act(observation) : -1);
  }
  return choices;
}

Fitted fit(const LogSource& source, Settings settings, const Callback& callback) {
  Fitted fitted{{source.name}};
  try {
    const Settings reading = settings;
    Reader reader(source, reading, poll_of(callback));
    const Log log = reader.read();
    Assessment& assessment = fitted.assessment = log.assessment;
    const auto study = study_of(log, settings, callback);
    fitted.run.settings = settings;
    study->learn(fitted);
    assessment.coverage.agreement = agreement(log, choices_of(*fitted.run.policy, log));
    if (!fitted.interrupted) complete(assessment, reader, study->cross_fit(assessment));
  } catch (const Interrupted&) {
    fitted.interrupted = true;
  }
  return fitted;
}

Assessment assess(const Policy& policy, const LogSource& source, Settings settings,
                  const Callback& callback) try {
  settings.categorical = categorical_for(policy.spaces());
  const Settings reading = settings;
  Reader reader(source, reading, poll_of(callback));
  const Log log = reader.read();
  Assessment assessment = log.assessment;
  const Translation translation(policy, log.spaces, source.name);
  Choices choices;
  choices.fill(choices_of(translation, log));
  assessment.coverage.agreement = agreement(log, choices[0]);
  study_of(log, settings, callback)->assess(choices[0], translation, assessment);
  complete(assessment, reader, choices);
  return assessment;
} catch (const Interrupted&) {
  fail("the estimate was stopped before it was done");
}

}  // namespace qlearn::offline
