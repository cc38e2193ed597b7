#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "support/helpers.hpp"
#include "support/runs.hpp"

namespace qlearn {

/// Fits a file that holds `csv`. The discount is 0.5 unless set, so that values are easy by hand.
inline Fitted fit_text(std::string_view csv, const Settings& settings = {}) {
  const Scratch scratch;
  return fit({scratch.write("log.csv", csv)}, overlay({.gamma = 0.5}, settings));
}

inline std::vector<float> q_of(const Fitted& fitted, std::string_view state) {
  return q_of(fitted.run, state);
}

inline std::string action_in(const Fitted& fitted, std::string_view state) {
  const Spaces& spaces = fitted.run.policy->spaces();
  return spaces.action_label(fitted.run.policy->act(spaces.find_state(state).value()));
}

inline std::vector<std::string> warning_codes(const Assessment& assessment) {
  std::vector<std::string> codes;
  for (const Warning& warning : assessment.warnings) codes.push_back(warning.code);
  return codes;
}

inline std::string repeated(std::string_view rows, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += rows;
  return text;
}

inline std::string predicted(const Run& run, std::string_view cases) {
  const Scratch scratch;
  std::ostringstream out;
  predict(run, scratch.write("cases.csv", cases), out);
  return out.str();
}

}  // namespace qlearn
