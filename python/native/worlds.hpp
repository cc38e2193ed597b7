#pragma once

#include <string>

#include "api/worlds.hpp"
#include "errors.hpp"

namespace qlearn::python {

/// A task, and whether its worlds run Python code and so need the interpreter's lock.
struct Task {
  WorldSpec spec;
  bool runs_python = false;
};

/// The task of a `qlearn._gym.Source`.
WorldSpec source_world(nb::handle source, const Settings& settings);

/// The task that samples a `qlearn._models.Table`.
WorldSpec table_world(const std::string& name, nb::handle codec, nb::handle table,
                      const Settings& settings);

/// Lends the engine the sources that `find(name, settings)` returns.
api::Hooks hooks_of(nb::handle find);

/// Settings from, and as, a dict of names and texts.
Settings to_settings(const nb::dict& texts);
nb::dict to_texts(const Settings& settings);

}  // namespace qlearn::python
