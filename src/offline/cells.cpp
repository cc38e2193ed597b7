#include "offline/cells.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "core/text.hpp"

namespace qlearn::offline {
namespace {

bool is_among(std::string_view cell, std::initializer_list<std::string_view> words) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lower); });
}

/// Codes such as 007 and 1e5 are left alone: only a spreadsheet's or a float's spelling is undone.
std::optional<double> respelled_number(std::string_view label) {
  if (label.find_first_of(".+-", 1) == std::string_view::npos) return std::nullopt;
  const auto number = to_number(label);
  return number && std::abs(*number) < 0x1p53 ? std::optional(*number + 0.0) : std::nullopt;
}

}  // namespace

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(key, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0 && c != '\''; });
  return key;
}

std::string plain_label(std::string_view cell) {
  // An apostrophe keeps a spreadsheet from running what follows.
  if (cell.starts_with('\'') && cell.find_first_of("=+-@") == 1) cell.remove_prefix(1);
  if (is_among(cell, {"", "nan"})) return std::string(missing_label);
  const auto number = respelled_number(cell);
  return number ? fmt::to_string(*number) : std::string(cell);
}

std::string label_key(std::string_view cell) {
  std::string key = folded(plain_label(cell));
  if (key.size() > 3 && key.find('.') == key.size() - 1) key.pop_back();
  if (key == "true" || key == "false") return key == "true" ? "1" : "0";
  return key;
}

std::string joined_label(std::span<const std::string> parts) {
  if (parts.size() == 1) return parts.front();
  std::string label;
  for (const std::string& part : parts) {
    if (&part != parts.data()) label += ',';
    std::ranges::replace_copy(part, std::back_inserter(label), ',', ';');
  }
  return label;
}

bool is_missing(std::string_view cell) {
  if (!cell.empty() && cell.back() >= '0' && cell.back() <= '9') return false;
  return is_among(cell, {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", missing_label});
}

std::optional<bool> to_flag(std::string_view cell) {
  if (is_among(cell, {"true", "t", "yes", "y"}) || to_number(cell) == 1 || cell == "1,0")
    return true;
  if (is_among(cell, {"false", "f", "no", "n", ""}) || to_number(cell) == 0 || cell == "0,0")
    return false;
  return std::nullopt;
}

bool split_vector(std::string_view cell, std::vector<std::string_view>& parts) {
  constexpr auto none = std::string_view::npos;
  parts.clear();
  const std::size_t open = cell.find('[');
  const std::size_t close = cell.rfind(']');
  if (open != none && close != none && open < close) {
    const std::string_view call = cell.substr(0, open);
    if (call.empty() ? close + 1 < cell.size() : !call.ends_with('(')) return false;
    cell = cell.substr(open, close - open);
  } else if (!cell.starts_with('(') || !cell.ends_with(')') || cell.find(',') == none) {
    return false;
  }
  static constexpr auto is_gap = [] {
    std::array<bool, 256> table{};
    for (const unsigned char c : std::string_view("[](),; \t\n")) table[c] = true;
    return table;
  }();
  const auto gap = [](unsigned char c) { return is_gap[c]; };
  for (const char* end = cell.begin(); end != cell.end();) {
    const char* begin = std::find_if_not(end, cell.end(), gap);
    end = std::find_if(begin, cell.end(), gap);
    const std::string_view part(begin, end);
    if (!part.empty() && !part.starts_with("np.")) parts.push_back(part);
  }
  return !parts.empty();
}

}  // namespace qlearn::offline
