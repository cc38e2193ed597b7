#pragma once

#include <nanobind/nanobind.h>

#include "qlearn/error.hpp"

namespace qlearn::python {

namespace nb = nanobind;

/// One of the package's exception classes.
inline nb::object error_class(const char* name) {
  return nb::module_::import_("qlearn._errors").attr(name);
}

/// Calls Python. The package's errors become the engine's, for the command line to report plainly.
/// Any other exception passes through the engine whole, with its traceback.
template <class... Args>
nb::object call(nb::handle function, Args&&... args) {
  try {
    return function(std::forward<Args>(args)...);
  } catch (const nb::python_error& error) {
    if (error.matches(error_class("InputError"))) throw InputError(nb::str(error.value()).c_str());
    if (error.matches(error_class("Error"))) throw Error(nb::str(error.value()).c_str());
    throw;
  }
}

}  // namespace qlearn::python
