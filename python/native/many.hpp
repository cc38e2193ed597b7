#pragma once

#include "api/worlds.hpp"
#include "errors.hpp"

namespace qlearn::python {

/// Lends the engine the worlds and the pools of a `qlearn._many.Host`.
api::Hooks hooks_of_host(nb::handle host);

/// Adds `train_many`, `compare`, and what the pools need of the engine.
void bind_many(nb::module_& module);

}  // namespace qlearn::python
