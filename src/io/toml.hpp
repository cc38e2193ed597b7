#pragma once

#include <string_view>

#include <toml++/toml.h>

namespace qlearn::io {

/// A TOML file's table. A fault, or nesting past the limits, is refused by `name` and line.
toml::table parse_toml(std::string_view content, std::string_view name);

}  // namespace qlearn::io
