#pragma once

#include <string_view>

#include "api/worlds.hpp"
#include "core/fields.hpp"
#include "qlearn/log.hpp"

namespace qlearn::api {

bool is_for_fit(const Field& field);

/// A log by its name: a file of text, or whatever the host makes a table of.
LogSource open_log(std::string_view name, const Hooks& hooks);

}  // namespace qlearn::api
