#include "io/text.hpp"

#include <algorithm>
#include <cwchar>
#include <locale>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::io {
namespace {

/// How many bytes at the start are UTF-8 text.
std::size_t text_length(std::string_view bytes) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  bytes = bytes.substr(0, bytes.find('\0'));
  const auto* first = reinterpret_cast<const char8_t*>(bytes.data());
  std::mbstate_t state{};
  return std::use_facet<Utf8>(std::locale::classic())
      .length(state, first, first + bytes.size(), bytes.size());
}

}  // namespace

std::string_view as_text(std::string_view bytes, std::string_view name, std::size_t first_line) {
  if (const std::size_t valid = text_length(bytes); valid < bytes.size()) {
    Lines lines(bytes.substr(0, valid + 1), first_line);
    while (lines.next()) {
    }
    refuse("{}, line {}: this is not UTF-8 text. Save the file as plain text in the UTF-8 encoding",
           name, lines.next_number() - 1);
  }
  constexpr std::string_view mark = "\uFEFF";
  return bytes.substr(bytes.starts_with(mark) ? mark.size() : 0);
}

std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) ++size;
  return text.substr(0, size);
}

std::string_view trim_spaces(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c < '\x7F'; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  constexpr std::string_view no_break = "\u00A0";
  text = trim(text);
  while (text.starts_with(no_break)) text = trim(text.substr(no_break.size()));
  while (text.ends_with(no_break)) text = trim(text.substr(0, text.size() - no_break.size()));
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown;
  while (!text.empty() && shown.size() < longest) {
    const std::string_view character = first_character(text);
    const auto byte = static_cast<unsigned char>(character[0]);
    shown += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(character);
    text.remove_prefix(character.size());
  }
  return text.empty() ? shown : shown + "...";
}

std::optional<Line> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view text(rest_.begin(), end);
  rest_.remove_prefix(text.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
  return Line{text, number_++};
}

}  // namespace qlearn::io
