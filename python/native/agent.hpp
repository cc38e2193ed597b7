#pragma once

#include "errors.hpp"

namespace qlearn::python {

/// Adds the class `Agent`, and `Actor`, which feeds it Python's values.
void bind_agent(nb::module_& module);

}  // namespace qlearn::python
