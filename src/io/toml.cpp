#include "io/toml.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace qlearn::io {
namespace {

/// toml++ limits the nesting of brackets to 256, but follows dotted keys until the stack runs out.
void check_dotted_keys(std::string_view text, std::string_view name) {
  constexpr std::size_t most_dots = 1000;
  std::size_t dots = 0;
  for (Lines lines(text); const auto line = lines.next();) {
    const std::string_view words = trim(line->text);
    const std::string_view keys =
        words.substr(0, words.starts_with('[') ? words.size() : words.rfind('=') + 1);
    dots += std::ranges::count(keys, '.');
    if (dots > most_dots) {
      refuse("{}, line {}: keys are nested past the limit of {} dots", name, line->number,
             with_commas(most_dots));
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view content, std::string_view name) {
  const std::string_view text = as_text(content, name);
  check_dotted_keys(text, name);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse("{}, line {}: this is not valid TOML. {}", name, error.source().begin.line,
           error.description());
  }
}

}  // namespace qlearn::io
