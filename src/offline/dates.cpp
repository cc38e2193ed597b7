#include "offline/dates.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <string>

#include "core/text.hpp"

namespace qlearn::offline {
namespace {

constexpr std::string_view month_names = "janfebmaraprmayjunjulaugsepoctnovdec";

/// Reads a text from left to right.
class DateScanner {
 public:
  struct Number {
    int value = 0, digits = 0;
  };

  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool is_done() const { return rest_.empty(); }
  bool take(char symbol) {
    const bool is_there = rest_.starts_with(symbol);
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }
  void skip(std::string_view symbols) {
    while (!is_done() && std::ranges::contains(symbols, rest_[0])) rest_.remove_prefix(1);
  }
  Number number(int most_digits) {
    Number found;
    for (; found.digits < most_digits && is_at(isdigit); ++found.digits, rest_.remove_prefix(1))
      found.value = found.value * 10 + rest_[0] - '0';
    return found;
  }
  std::string word() {
    std::string found;
    for (; is_at(isalpha); rest_.remove_prefix(1)) found += rest_[0];
    return lowercase(found);
  }
  bool is_at_clock() const { return rest_.substr(0, 3).contains(':'); }

 private:
  bool is_at(int (*is_kind)(int)) const {
    return !is_done() && is_kind(static_cast<unsigned char>(rest_[0])) != 0;
  }

  std::string_view rest_;
};

std::optional<double> read_days(DateScanner& text, DateOrder order) {
  std::array<DateScanner::Number, 3> parts{};
  int count = 0;
  int named = -1;  // Which part is a month's name.
  for (; count < 3 && !text.is_done(); ++count) {
    parts[count] = text.number(4);
    if (parts[count].digits == 0) {
      const std::string word = text.word();
      const std::size_t month = month_names.find(word.substr(0, 3));
      if (word.size() < 3 || month == std::string_view::npos || month % 3 != 0) return std::nullopt;
      parts[count].value = static_cast<int>(month / 3 + 1);
      named = count;
    }
    if (text.take('.') && count == 0) order = DateOrder::day_first;
    text.skip("-/, ");
  }
  const bool year_first = parts[0].digits == 4;
  if (count < 2 || (count == 2 && !year_first && parts[1].digits != 4)) return std::nullopt;

  int year = parts[year_first ? 0 : count - 1].value;
  if (!year_first && parts[count - 1].digits <= 2) year += year < 69 ? 2000 : 1900;
  const bool month_first = named < 0 ? order == DateOrder::month_first : named == 0;
  const bool month_leads = !year_first && (count == 2 || month_first);
  const unsigned month = parts[month_leads ? 0 : 1].value;
  const unsigned day = count == 2 ? 1 : parts[year_first ? 2 : int{month_leads}].value;
  if (month > 12 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<double> read_clock(DateScanner& text) {
  const auto hour = text.number(2);
  if (hour.digits == 0 || hour.value > 24 || !text.take(':')) return std::nullopt;
  const int minutes = text.number(2).value;
  double seconds = hour.value * 3600 + minutes * 60 + (text.take(':') ? text.number(2).value : 0);
  if (text.take('.') || text.take(',')) {
    double unit = 0.1;
    for (auto digit = text.number(1); digit.digits > 0; digit = text.number(1), unit /= 10)
      seconds += digit.value * unit;
  }
  text.skip(" \u202F");
  const std::string word = text.word();
  if (word == "am" || word == "pm") {
    seconds += ((word == "pm" ? 12 : 0) - (hour.value == 12 ? 12 : 0)) * 3600;
  } else if (!word.empty() && word != "z" && word != "utc" && word != "gmt") {
    return std::nullopt;
  }
  if (const bool is_ahead = text.take('+'); is_ahead || text.take('-')) {
    const int hours = text.number(2).value;
    text.take(':');
    seconds += (is_ahead ? -60 : 60) * (hours * 60 + text.number(2).value);
  }
  return seconds;
}

}  // namespace

std::optional<double> seconds_of(std::string_view text, DateOrder order) {
  DateScanner scanner(text);
  const std::optional<double> days = scanner.is_at_clock() ? 0 : read_days(scanner, order);
  scanner.take('T');
  const std::optional<double> clock = scanner.is_done() ? 0 : read_clock(scanner);
  if (!days || !clock || !scanner.is_done()) return std::nullopt;
  return *days * 86'400 + *clock;
}

}  // namespace qlearn::offline
