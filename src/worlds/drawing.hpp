#pragma once

#include <string_view>

#include "io/text.hpp"
#include "qlearn/spaces.hpp"
#include "worlds/legend.hpp"

namespace qlearn::worlds {

/// Where a drawing comes from.
struct Canvas {
  std::string_view name;
  std::string_view remedy;  ///< How to give an unknown symbol a meaning.
  bool has_captions;        ///< Lines of prose may stand above and below the drawing.
};

/// The grid that lines of text draw. Cells stand side by side, or are split by commas, semicolons,
/// tabs or spaces.
Grid read_drawing(io::Lines lines, const Legend& legend, const Canvas& canvas);

}  // namespace qlearn::worlds
