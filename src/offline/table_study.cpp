#include <cmath>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "offline/audit.hpp"
#include "offline/estimate.hpp"
#include "offline/study.hpp"
#include "tabular/table_policy.hpp"

namespace qlearn::offline {
namespace {

/// Each such step can move the value by as much as the values differ, so few will do.
constexpr double most_thin_steps = 0.1;

class TableStudy final : public Study {
 public:
  TableStudy(const Log& log, const Settings& settings, const Callback& callback)
      : settings_(settings), poll_(poll_of(callback)), counted_(log, settings, poll_) {}

  void learn(Fitted& fitted) override {
    const Log& log = counted_.log();
    whole_ = counted_.best(Folds::all());
    if (std::ranges::max(whole_->actions) == no_data)
      refuse("no action is logged {} times in any state. Lower min_count", *settings_.min_count);
    tabular::TablePolicy::Contents contents{.q = {whole_->q.begin(), whole_->q.end()},
                                            .visits = std::vector<std::uint32_t>(whole_->q.size()),
                                            .actions = whole_->actions};
    for (const Pair& pair : counted_.pairs())
      contents.visits[pair.state * log.spaces.actions + pair.action] = std::llround(pair.count);
    tabular::RowIndex index(log.spaces, {});
    for (State state = 0; state < log.states(); ++state) index.add(state);
    fitted.run.policy =
        std::make_shared<tabular::TablePolicy>(log.spaces, std::move(index), std::move(contents));
  }

  Choices cross_fit(Assessment& assessment) override {
    Audit own(counted_);
    own.check(*whole_, Folds::all());
    Audit held_out(counted_, close_calls(counted_, *whole_));
    whole_.reset();
    Choices choices;
    try {
      for (int fold = 0; fold < folds; ++fold) {
        Plan plan = counted_.best(Folds::without(fold));
        if (settings_.pessimism > 0) plan = counted_.following(plan.actions, plan.seen);
        held_out.check(plan, Folds::only(fold));
        choices[fold] = std::move(plan.actions);
      }
    } catch (const InputError& error) {
      give_up(error, assessment);
      return {};
    }
    report(own, held_out, assessment);
    return choices;
  }

  void assess(const std::vector<Action>& choices, const Policy& /*policy*/,
              Assessment& assessment) override try {
    Audit audit(counted_);
    audit.check(counted_.following(choices, Folds::all()), Folds::all());
    report(audit, audit, assessment, false);
  } catch (const InputError& error) {
    give_up(error, assessment);
  }

 private:
  void count_coverage(Coverage& coverage) const {
    coverage.pairs = std::ssize(counted_.pairs());
    for (std::uint32_t last = no_state; const Pair& pair : counted_.pairs())
      coverage.states += std::exchange(last, pair.state) != pair.state ? 1 : 0;
  }

  /// At gamma 1, a part of the log can hold a loop that the whole has a way out of.
  void give_up(const InputError& error, Assessment& assessment) const {
    count_coverage(assessment.coverage);
    assessment.warnings.push_back(
        {"no-estimate", fmt::format("The log gives no estimate: {}.", error.what())});
  }

  /// `own` followed the policy through the whole log, and `fair` is what estimates its value.
  void report(const Audit& own, const Audit& fair, Assessment& assessment,
              bool is_choosing = true) const {
    Coverage& coverage = assessment.coverage;
    count_coverage(coverage);
    coverage.thin_steps = own.thin_steps() + fair.lost_steps();
    coverage.compared = own.compared();
    Estimate& estimate = assessment.estimate;
    estimate = estimate_of(fair.mean(), fair.standard_error(), assessment.log.episodes);
    // The saved policy has one fold more to learn from than those that were judged. That can gain
    // it a part of what luck seems to have gained it.
    if (estimate.high) *estimate.high += std::max(own.mean() - fair.mean(), 0.0) / folds;
    if (fair.lost_steps() > 0.5) {
      estimate = {};
      assessment.warnings.push_back(
          {"poor-coverage",
           "Most episodes under the policy would get to a state or an action that the log has too "
           "little data on, so there is no estimate. Log more episodes, or use coarser states."});
    } else if (*coverage.thin_steps > most_thin_steps) {
      estimate = {estimate.mean};
      assessment.warnings.push_back(
          {"poor-coverage",
           fmt::format("In an episode, {:.2g} of the policy's steps rest on fewer than {} logged "
                       "ones, so the estimate has no interval and may be far off. Log more "
                       "episodes{}.",
                       *coverage.thin_steps, enough_visits,
                       is_choosing ? ", use coarser states, or guard against lucky rare actions "
                                     "with --min-count or --pessimism"
                                   : "")});
    } else if (is_choosing && own.compared() < 0.5) {
      assessment.warnings.push_back(
          {"poor-coverage",
           fmt::format("At {:.0f}% of the policy's steps no second action was logged {} times, so "
                       "the log cannot show whether another would do better. Log more varied "
                       "actions.",
                       100 * (1 - own.compared()), enough_visits)});
    }
  }

  const Settings& settings_;
  plan::Poll poll_;
  Counted counted_;
  std::optional<Plan> whole_;
};

}  // namespace

std::unique_ptr<Study> table_study(const Log& log, Settings& settings, const Callback& callback) {
  for (const Field& field : fields()) {
    if (field.text(settings) && (field.name == "steps" || (field.used_by & only(Algo::q)) == 0)) {
      refuse(
          "this log's states go in a table, which is solved exactly and does not use {}. Leave it "
          "out, or read the states' numbers as amounts with --categorical",
          field.name);
    }
  }
  settings.algo = Algo::q;
  settings.min_count = settings.min_count.value_or(1);
  settings.pessimism = settings.pessimism.value_or(0);
  return std::make_unique<TableStudy>(log, settings, callback);
}

}  // namespace qlearn::offline
