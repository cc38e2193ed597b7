#include "worlds/table_rows.hpp"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::worlds {
namespace {

struct Heading {
  std::string_view name;
  std::string_view spellings;  ///< In lower case, with no spaces or punctuation but primes.
};

/// In the order of Column.
constexpr auto headings = std::to_array<Heading>({
    {"state", "state s from fromstate statefrom idstatefrom currentstate source start startstate"},
    {"action", "action a idaction"},
    {"next_state", "nextstate next to tostate stateto idstateto newstate s' state' sp sprime s2"},
    {"probability", "probability p prob transitionprobability chance"},
    {"reward", "reward r"},
    {"terminated", "terminated terminal done"},
});

std::size_t index(Column column) {
  return static_cast<std::size_t>(column);
}

std::optional<std::size_t> heading_of(std::string_view cell) {
  std::string word = lowercase(cell.substr(0, cell.find('(')));
  std::erase_if(word, [](unsigned char c) { return std::isalnum(c) == 0 && c != '\''; });
  for (std::size_t i = 0; i < headings.size(); ++i) {
    for (const std::string_view spelling : split(headings[i].spellings, " ")) {
      if (word == spelling || word == std::string(spelling) + 's') return i;
    }
  }
  return std::nullopt;
}

bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::isdigit(c) != 0; });
}

/// A note, or the fence around a table that was pasted from Markdown.
bool is_comment(std::span<const std::string_view> cells, std::size_t width) {
  return (cells[0].starts_with('#') || cells[0].starts_with("```")) && cells.size() < width;
}

}  // namespace

TableRows::TableRows(std::string_view content, const std::string& name,
                     std::span<const Column> needed)
    : csv_(content, name) {
  do {
    if (!csv_.next()) refuse("{} has no rows", name);
  } while (is_comment(csv_.cells(), needed.size()));
  width_ = csv_.cells().size();
  if (width_ > 1000) refuse("{}: there are more columns than the limit of 1,000", where());

  const auto usual = std::ranges::find(needed, Column::probability) - needed.begin();
  const auto is_number = [](std::string_view cell) {
    return io::NumberStyle().read(cell).has_value();
  };
  holds_data_ = std::ranges::any_of(csv_.cells(), is_number) || has_digit(csv_.cell(usual));
  if (holds_data_ || !find_names(needed)) assume_order(needed);
}

bool TableRows::find_names(std::span<const Column> needed) {
  for (std::size_t i = 0; i < width_; ++i) {
    const auto heading = heading_of(csv_.cell(i));
    if (!heading) continue;
    if (const auto other = std::exchange(places_[*heading], i)) {
      refuse("{}: both '{}' and '{}' name the {} column. Rename one", where(),
             io::excerpt(csv_.cell(*other)), io::excerpt(csv_.cell(i)), headings[*heading].name);
    }
  }
  return std::ranges::all_of(needed,
                             [&](Column column) { return places_[index(column)].has_value(); });
}

/// Without all the names, the columns must be the needed ones, and no name may say otherwise.
void TableRows::assume_order(std::span<const Column> needed) {
  decltype(places_) usual;
  std::vector<std::string_view> names;
  for (const Column column : needed) {
    usual[index(column)] = names.size();
    names.push_back(headings[index(column)].name);
  }
  bool fits = width_ == needed.size();
  for (std::size_t i = 0; i < places_.size(); ++i) fits &= !places_[i] || places_[i] == usual[i];
  if (!fits) {
    const auto missing = std::ranges::find_if(needed, [&](Column c) { return !places_[index(c)]; });
    refuse(
        "{}: none of these {} columns is named {}. Begin the table with the header {}. A log of "
        "past decisions is for fit",
        where(), width_, headings[index(*missing)].name, fmt::join(names, ","));
  }
  places_ = usual;
  if (holds_data_ || !places_[index(Column::reward)]) return;
  for (const std::string_view word : {"cost", "penalt", "loss"}) {
    if (!lowercase(text(Column::reward)).contains(word)) continue;
    refuse(
        "{}: '{}' would be made as large as possible. Name the column reward, and write what "
        "is lost as negative numbers",
        where(), io::excerpt(text(Column::reward)));
  }
}

bool TableRows::next() {
  if (std::exchange(holds_data_, false)) return true;
  while (csv_.next()) {
    if (is_comment(csv_.cells(), width_)) continue;
    if (csv_.cells().size() <= width_) return true;
    refuse(
        "{}: this row has {} cells, but the table has {} columns. Put quotes around a number or "
        "label that holds a comma",
        where(), csv_.cells().size(), width_);
  }
  return false;
}

std::uint32_t TableRows::label(Column column, Labels& labels) const {
  return labels.add(csv_, place(column));
}

double TableRows::probability() {
  const double value = csv_.number(place(Column::probability), "probability");
  if (value < 0 || value > 1 + 1e-6) {
    refuse("{}: the probability must be from 0 to 1, or end in %, not {}", where(), value);
  }
  return value;
}

double TableRows::reward() {
  return csv_.number(place(Column::reward), "reward");
}

bool TableRows::terminated() const {
  if (!places_[index(Column::terminated)]) return false;
  const std::string word = lowercase(text(Column::terminated));
  if (word == "true" || word == "yes" || to_number(word) == 1) return true;
  if (word == "false" || word == "no" || word.empty() || to_number(word) == 0) return false;
  refuse("{}: terminated must be true or false, not '{}'", where(), io::excerpt(word));
}

}  // namespace qlearn::worlds
