#include <stdexcept>

#include "fuzz.hpp"
#include "offline/reader.hpp"
#include "qlearn/verbs.hpp"
#include "run/policy_file.hpp"

namespace qlearn::fuzz {

/// A log that was accepted must give a policy that can be saved and opened again.
void log(std::string_view input) {
  const Settings given = take_settings(input);
  Settings reading{.gamma = 0.5, .seed = 0};
  reading.columns = given.columns;
  reading.categorical = given.categorical;
  reading.max_episode_steps = given.max_episode_steps;
  const LogSource source{"input", std::string(input)};
  if (offline::Reader(source, reading).read().spaces.size > 0) {
    reading.steps = reading.batch_size = 1;
    reading.hidden = {2};
  }
  const Fitted fitted = fit(source, reading);
  try {
    load_policy(run::policy_bytes(dynamic_cast<const StoredPolicy&>(*fitted.run.policy)));
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace qlearn::fuzz
