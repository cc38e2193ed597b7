#include "present/assessment.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "io/text.hpp"

namespace qlearn::present {
namespace {

std::string some_of(const std::vector<std::string>& names, std::string_view between) {
  constexpr std::size_t most = 8;
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() == most) break;
    shown.push_back(io::excerpt(name));
  }
  if (names.size() > most) shown.back() = fmt::format("{} more", names.size() - most + 1);
  return fmt::format("{}", fmt::join(shown, between));
}

std::string counted(std::int64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", with_commas(count), thing, count == 1 ? "" : "s");
}

std::string estimate_line(std::string_view what, const Estimate& estimate,
                          std::string_view more = "") {
  const std::string interval =
      estimate.low ? fmt::format("95% interval {:.4g} to {:.4g}", *estimate.low, *estimate.high)
                   : "no interval";
  return fmt::format("  {:<36}{}\n", what,
                     estimate.mean ? fmt::format("{:.4g} ({}{})", *estimate.mean, interval, more)
                                   : fmt::format("no estimate{}", more));
}

}  // namespace

std::string summary(const Reading& log) {
  std::vector<std::string> roles;
  for (const auto& [name, columns] : log.roles) roles.push_back(name + '=' + some_of(columns, "+"));
  std::string text = fmt::format("Read {} as {}.\nColumns: {}\n", counted(log.rows, "row"),
                                 counted(log.episodes, "episode"), fmt::join(roles, ", "));
  if (!log.unused.empty()) text += fmt::format("Not used: {}\n", some_of(log.unused, ", "));
  for (const std::string& note : log.notes) text += fmt::format("- {}\n", note);
  return text;
}

std::string summary(const Assessment& assessment, const Spaces& spaces) {
  std::string text =
      fmt::format("Value of an episode, discounted with gamma {}:\n", assessment.gamma);
  text += estimate_line("the policy, by fitted Q evaluation", assessment.estimate);
  if (assessment.importance) {
    text +=
        estimate_line("the policy, by importance sampling", *assessment.importance,
                      fmt::format("; effective sample size {:.0f}", assessment.effective_episodes));
  }
  text += estimate_line("the logged episodes", assessment.logged,
                        fmt::format("; undiscounted {:.4g}", assessment.logged_return));
  if (assessment.log.cut > 0) {
    text += fmt::format(
        "{} of the logged episodes were cut short. Fitted Q evaluation counts what would have "
        "followed.\n",
        with_commas(assessment.log.cut));
  }

  const Coverage& coverage = assessment.coverage;
  text += fmt::format("The policy agrees with {:.0f}% of the logged actions.\n",
                      100 * coverage.agreement);
  if (coverage.states > 0) {
    text += fmt::format("Coverage: {} and {} make {} pairs, and the log has {} of them.\n",
                        counted(coverage.states, "state"), counted(spaces.actions, "action"),
                        with_commas(coverage.states * spaces.actions), with_commas(coverage.pairs));
  } else if (assessment.estimate.low) {
    text += "The interval allows for chance, but not for what a network gets wrong every time.\n";
  }
  return text + "All this assumes that nothing outside the state drove the logged decisions.\n";
}

}  // namespace qlearn::present
