#pragma once

#include "qlearn/log.hpp"
#include "qlearn/run.hpp"

/// Learning from logs. `settings` has its gamma and seed, and no folder is written here.
namespace qlearn::offline {

Fitted fit(const LogSource& source, Settings settings, const Callback& callback);

Assessment assess(const Policy& policy, const LogSource& source, Settings settings,
                  const Callback& callback);

}  // namespace qlearn::offline
