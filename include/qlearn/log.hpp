#pragma once

#include <optional>
#include <string>

namespace qlearn {

/// A table of logged transitions: the file `name`, or else `csv`, which messages then call `name`.
struct LogSource {
  std::string name;
  std::optional<std::string> csv;
};

}  // namespace qlearn
