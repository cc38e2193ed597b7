#include "core/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

namespace qlearn {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string folded(std::string_view text) {
  // The same result, much sooner.
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 128; })) return lowercase(text);
  utf8proc_uint8_t* plain =
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(std::string(text).c_str()));
  std::string result(plain != nullptr ? reinterpret_cast<const char*>(plain) : text);
  std::free(plain);
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::optional<double> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const char* first = text.data();
  const char* last = first + text.size();
  const auto [end, error] = fast_float::from_chars(first, last, number);
  if (error != std::errc() || end != last || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::string digits(trim(text));
  std::erase(digits, '_');
  std::int64_t whole = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, whole);
  if (error == std::errc() && end == last) return whole;
  const auto number = to_number(digits);
  if (!number || *number != std::trunc(*number) || std::abs(*number) >= 0x1p63) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::string with_commas(std::int64_t count) {
  return (count < 0 ? "-" : "") + fmt::format("{}", fmt::group_digits(std::abs(count)));
}

std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names) {
  const std::string wanted = lowercase(typed);
  std::string_view nearest;
  std::size_t least = wanted.size() / 3 + 2;
  for (const std::string_view name : names) {
    const std::string candidate = lowercase(name);
    const bool shortened = wanted.size() >= 3 && candidate.starts_with(wanted);
    const std::size_t distance = shortened ? 1 : edit_distance(wanted, candidate);
    if (distance < least) std::tie(least, nearest) = std::pair(distance, name);
  }
  return nearest.empty() ? "" : fmt::format(" Did you mean '{}'?", nearest);
}

}  // namespace qlearn
