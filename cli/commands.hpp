#pragma once

#include <ostream>
#include <span>
#include <string>

#include "api/worlds.hpp"

namespace qlearn::cli {

/// Where a command writes: results to `out`; progress, warnings and errors to `err`.
struct Console {
  /// This process's stdout and stderr.
  static Console standard();

  std::ostream& out;
  std::ostream& err;
  int columns = 0;      ///< The width of `err`, if it is a terminal.
  bool colour = false;  ///< Whether `out` is a terminal whose user wants colours.
};

/// Runs one command line, without the program's name, and returns the exit status.
int run(std::span<const std::string> words, const Console& console, const api::Hooks& hooks = {});

}  // namespace qlearn::cli
