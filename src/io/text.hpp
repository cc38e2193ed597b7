#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace qlearn::io {

/// A file's text, without a byte-order mark. Anything but UTF-8 is refused, by `name` and line.
std::string_view as_text(std::string_view bytes, std::string_view name);

/// How many bytes at the start of `bytes` are UTF-8 text.
std::size_t valid_text_length(std::string_view bytes);
[[noreturn]] void refuse_encoding(std::string_view name, std::size_t line);
std::string_view without_byte_order_mark(std::string_view bytes);

/// The first character of a text that is not empty: one to four bytes.
std::string_view first_character(std::string_view text);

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

 private:
  std::string_view rest_;
  std::size_t number_;
};

}  // namespace qlearn::io
