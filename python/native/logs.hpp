#pragma once

#include <optional>
#include <string>

#include "errors.hpp"

namespace qlearn::python {

/// The bytes that `qlearn._tables` makes of a log, or nothing for its None.
std::optional<std::string> to_csv(nb::handle csv);

/// Adds `fit`, `assess` and the class that looks up a fitted policy's cases.
void bind_logs(nb::module_& module);

}  // namespace qlearn::python
