#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "qlearn/verbs.hpp"

namespace qlearn::cli {

/// What the command line asks for.
struct Arguments {
  std::string command;  ///< Empty if only `help` is to be printed.
  std::string help;
  std::string world;  ///< Or the log to fit.
  std::string run, file, out;
  std::vector<std::string> runs;
  Format format = Format::csv;
  std::optional<std::string> state;
  std::string video;
  Settings settings;
  bool json = false;
};

/// `words` leaves out the program's name. Bad usage is an InputError.
Arguments parse_arguments(std::span<const std::string> words);

}  // namespace qlearn::cli
