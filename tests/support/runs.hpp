#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/fields.hpp"
#include "core/learner.hpp"
#include "qlearn/qlearn.hpp"

namespace qlearn {

/// Inside a test, `Run` alone names a member of the test's class.
using Trained = Run;

inline std::vector<float> q_of(const Run& run, std::string_view state) {
  std::vector<float> q(run.policy->spaces().actions);
  run.policy->q_values(run.policy->spaces().find_state(state).value(), q);
  return q;
}

inline Tensors tensors_of(const Run& run) {
  return dynamic_cast<const StoredPolicy&>(*run.policy).tensors();
}

inline std::vector<std::string> warning_codes(const Run& run) {
  std::vector<std::string> codes;
  for (const Warning& warning : run.result->warnings) codes.push_back(warning.code);
  return codes;
}

inline std::vector<Algo> every_algo() {
  std::vector<Algo> algos(choices(Algo{}).size());
  for (std::size_t i = 0; i < algos.size(); ++i) algos[i] = static_cast<Algo>(i);
  return algos;
}

}  // namespace qlearn
