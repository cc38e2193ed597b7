#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace qlearn::io {

/// A file's text, without a byte-order mark. Anything but UTF-8 is refused, by `name` and line.
std::string_view as_text(std::string_view bytes, std::string_view name, std::size_t first_line = 1);

/// The first character of a text that is not empty: one to four bytes.
std::string_view first_character(std::string_view text);

/// Trims no-break spaces too, which come along with text that is pasted.
std::string_view trim_spaces(std::string_view text);

/// Users' text for a message: short, and with nothing in it that a terminal would act on.
std::string excerpt(std::string_view text);

struct Line {
  std::string_view text;
  std::size_t number;  ///< From 1.
};

/// Hands out a text's lines, whichever of LF, CRLF and CR ends them.
class Lines {
 public:
  explicit Lines(std::string_view text, std::size_t first_number = 1)
      : rest_(text), number_(first_number) {}

  std::optional<Line> next();
  std::size_t next_number() const { return number_; }

 private:
  std::string_view rest_;
  std::size_t number_;
};

}  // namespace qlearn::io
