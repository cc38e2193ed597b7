#include "io/csv_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/text.hpp"
#include "io/text.hpp"

namespace qlearn::io {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view minus_sign = "\u2212";

bool is_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Brackets are an accountant's minus.
std::string_view without_sign(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) return text.substr(1, text.size() - 2);
  if (text.starts_with(minus_sign)) return text.substr(minus_sign.size());
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

/// Whether `text` is a whole number with `mark` between its thousands.
bool is_grouped(std::string_view text, std::string_view mark) {
  const std::size_t lead = text.substr(0, 3 + mark.size()).find(mark);
  if (lead == 0 || lead == none || text[0] == '0' || !is_digits(text.substr(0, lead))) return false;
  const std::size_t group = mark.size() + 3;
  for (text.remove_prefix(lead); text.size() >= group; text.remove_prefix(group)) {
    if (!text.starts_with(mark) || !is_digits(text.substr(mark.size(), 3))) return false;
  }
  return text.empty();
}

struct Mark {
  char symbol = '\0';  ///< A number's last point or comma, unless that is sure to mark thousands.
  bool doubtful = false;  ///< It could mark thousands.
};

Mark decimal_mark(std::string_view text) {
  text = without_sign(text);
  if (text.ends_with('%')) text = trim_spaces(text.substr(0, text.size() - 1));
  const auto is_mark = [](char c) { return c == '.' || c == ','; };
  const auto last = std::find_if(text.rbegin(), text.rend(), is_mark);
  if (last == text.rend()) return {};
  if (!is_grouped(text, {&*last, 1})) return {*last, false};
  return std::ranges::count(text, *last) == 1 ? Mark{*last, true} : Mark{};
}

}  // namespace

void NumberStyle::learn_from(std::string_view text) {
  const Mark mark = decimal_mark(text);
  if (mark.symbol == '\0' || mark.doubtful) return;
  bool& seen = mark.symbol == '.' ? points_ : commas_;
  seen = seen || read(text).has_value();
}

bool NumberStyle::is_ambiguous(std::string_view text) const {
  if (points_ != commas_) return false;
  const Mark mark = decimal_mark(text);
  return mark.doubtful && (commas_ || mark.symbol == ',' || separator_ == ';');
}

std::optional<double> NumberStyle::read(std::string_view text) const {
  if (!commas_) {
    if (const auto plain = to_number(text)) return plain;
  }
  std::optional<double> divisor = 1;
  if (text.ends_with('%')) {
    divisor = 100;
    text.remove_suffix(1);
  } else if (const std::size_t slash = text.find('/'); slash != none) {
    divisor = read_decimal(trim_spaces(text.substr(slash + 1)));
    text = text.substr(0, slash);
  }
  const std::optional<double> value = read_decimal(trim_spaces(text));
  if (!value || !divisor || !std::isfinite(*value / *divisor)) return std::nullopt;
  return *value / *divisor;
}

std::optional<double> NumberStyle::read_decimal(std::string_view text) const {
  const Mark mark = decimal_mark(text);
  const char usual = commas_ ? ',' : '.';
  const bool has_decimals = mark.symbol != '\0' && (!mark.doubtful || mark.symbol == usual);
  const std::string_view digits = without_sign(text);
  const std::size_t point = has_decimals ? digits.rfind(mark.symbol) : none;

  std::string plain(digits.substr(0, point));
  for (const std::string_view thousands : {",", ".", " ", "'", "\u00A0", "\u202F"}) {
    if (!is_grouped(plain, thousands) || (has_decimals && thousands[0] == mark.symbol)) continue;
    std::erase_if(plain, [&](char c) { return thousands.find(c) != none; });
  }
  if (has_decimals) plain.append(".").append(digits.substr(point + 1));
  const bool negative = digits.size() < text.size() && !text.starts_with('+');
  return to_number((negative ? "-" : "") + plain);
}

}  // namespace qlearn::io
