#pragma once

#include <string_view>

#include "io/text.hpp"
#include "qlearn/spaces.hpp"
#include "worlds/legend.hpp"

namespace qlearn::worlds {

/// The grid that lines of text draw. Cells stand side by side, or are split by commas, semicolons,
/// tabs or spaces. `remedy` says how to give an unknown symbol a meaning.
Grid read_drawing(io::Lines lines, const Legend& legend, std::string_view name,
                  std::string_view remedy);

}  // namespace qlearn::worlds
