#include "present/predict.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/ranges.h>
#include <tsl/robin_map.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/cells.hpp"
#include "present/cases.hpp"
#include "present/sheet.hpp"

namespace qlearn::present {
namespace {

using Names = std::vector<std::string>;

/// One spelling for all the ways that a label is typed or saved: Low is low, and 3.0 is 3.
std::string plain_label(std::string_view label) {
  if (label.starts_with('\'')) label.remove_prefix(1);  // It marks text in a spreadsheet.
  const auto number = to_number(label);
  return number && std::abs(*number) < 0x1p53 ? fmt::to_string(*number) : lowercase(label);
}

std::string plain_name(std::string_view name) {
  const std::string plain = offline::name_key(name);
  return plain == "col" ? "column" : plain;
}

bool is_word(std::string_view cell) {
  const std::string plain = plain_name(cell);
  return !plain.empty() && std::isdigit(static_cast<unsigned char>(plain[0])) == 0 &&
         plain != "nan" && !io::NumberStyle().read(cell);
}

/// Finds states by label, in constant time.
class StateFinder {
 public:
  explicit StateFinder(const Spaces& spaces) : spaces_(spaces) {
    for (State state = 0; const std::string& label : spaces.state_labels) {
      exact_.try_emplace(label, state);
      const auto [entry, is_new] = plain_.try_emplace(plain_label(label), state++);
      if (!is_new) entry.value() = std::nullopt;
    }
  }

  std::optional<State> find(std::string_view label) const {
    if (exact_.empty()) return spaces_.find_state(label);
    if (const auto entry = exact_.find(label); entry != exact_.end()) return entry->second;
    const auto entry = plain_.find(plain_label(label));
    return entry == plain_.end() ? std::nullopt : entry->second;
  }

 private:
  const Spaces& spaces_;
  tsl::robin_map<std::string_view, State> exact_;
  tsl::robin_map<std::string, std::optional<State>> plain_;  ///< Empty where two labels fit.
};

/// Each set of columns that spells a state, by their names.
std::vector<Names> spellings(const Spaces& spaces) {
  const auto numbered = [&](std::size_t count) {
    Names names;
    for (int i = 0; i < count; ++i) names.push_back(value_label(spaces, i));
    return names;
  };
  if (spaces.size > 0) return {numbered(spaces.size)};
  std::vector<Names> all{{"state"}, {"observation"}};
  if (!spaces.state_labels.empty()) return all;
  if (spaces.grid && spaces.grid->names_states) {
    all.push_back({"row", "column"});
    all.push_back({"y", "x"});
  } else if (spaces.factors.size() > 1) {
    all.push_back(numbered(spaces.factors.size()));
  }
  return all;
}

/// Reads the states in a table's rows.
class StateRows {
 public:
  /// `csv` is at its first row.
  StateRows(const Spaces& spaces, io::CsvReader& csv)
      : spaces_(spaces), csv_(csv), finder_(spaces), values_(spaces.size) {
    header_.assign(csv.cells().begin(), csv.cells().end());
    const std::vector<Names> choices = spellings(spaces);
    if (std::ranges::any_of(choices, [&](const Names& names) { return find_by_name(names); }))
      return;
    find_by_position(choices);
  }

  bool has_header() const { return has_header_; }
  const Names& header() const { return header_; }

  /// The present row's state. Its `cells` are filled for writing out again.
  Observation read(Names& cells) {
    copy_row(csv_, header_.size(), cells);
    if (spaces_.size == 0) return state();
    for (int i = 0; i < spaces_.size; ++i) {
      const double number = csv_.number(columns_[i], header_[columns_[i]]);
      if (std::abs(number) > std::numeric_limits<float>::max()) {
        refuse("{}: {} is too large for an observation", csv_.where(), number);
      }
      values_[i] = static_cast<float>(number);
      if (to_number(cells[columns_[i]]) != number) cells[columns_[i]] = fmt::to_string(number);
    }
    return values_;
  }

 private:
  bool find_by_name(const Names& names) {
    std::multimap<std::string, std::size_t> places;
    for (std::size_t i = 0; i < header_.size(); ++i) places.emplace(plain_name(header_[i]), i);
    columns_.clear();
    std::string missing;
    for (const std::string& name : names) {
      const std::size_t count = places.count(plain_name(name));
      if (count > 1) refuse("{}: two columns are named '{}'. Rename one", csv_.where(), name);
      if (count == 1) columns_.push_back(places.find(plain_name(name))->second);
      if (count == 0 && missing.empty()) missing = name;
    }
    if (!columns_.empty() && !missing.empty()) {
      refuse("{}: there is no column '{}'. A state needs {}", csv_.where(), missing, listed(names));
    }
    return missing.empty();
  }

  /// With no names to go by, the table must hold states and nothing else.
  void find_by_position(const std::vector<Names>& choices) {
    const bool has_index = header_.front().empty();
    const std::size_t width = header_.size() - (has_index ? 1 : 0);
    const auto names = std::ranges::find(choices, width, &Names::size);
    if (names == choices.end()) {
      refuse("{}: cannot tell which of the {} columns hold the state. Add a header with {}",
             csv_.where(), header_.size(), listed(choices.front()));
    }
    columns_.resize(width);
    std::iota(columns_.begin(), columns_.end(), has_index ? 1 : 0);
    has_header_ = std::ranges::all_of(columns_, [&](std::size_t i) {
      // Where states are words, a header of any other word cannot be told from a mistyped state.
      const bool is_named = spaces_.state_labels.empty() && is_word(header_[i]);
      return is_named || (has_index && header_[i] == fmt::to_string(i - 1));
    });
    if (has_header_) return;
    std::ranges::copy(*names, header_.begin() + columns_.front());
    first_line_ = csv_.line();
  }

  State state() const {
    Names parts;
    const bool is_numeric = spaces_.state_labels.empty();
    for (const std::size_t column : columns_) {
      parts.push_back(is_numeric ? plain_label(csv_.cell(column)) : std::string(csv_.cell(column)));
    }
    const std::string label = fmt::format("{}", fmt::join(parts, ","));
    if (const auto found = finder_.find(label)) return *found;
    const State last = std::max<State>(spaces_.states, 1) - 1;
    refuse("{}: there is no state '{}'. States are named like '{}' and '{}'{}", csv_.where(),
           io::excerpt(label), io::excerpt(spaces_.state_label(0)),
           io::excerpt(spaces_.state_label(last)),
           csv_.line() == first_line_ ? ", and a header above them is 'state'" : "");
  }

  static std::string listed(const Names& names) {
    constexpr std::size_t most = 8;
    const std::span shown(names.data(), std::min(names.size(), most));
    return fmt::format("'{}'{}", fmt::join(shown, "', '"), names.size() > most ? " and so on" : "");
  }

  const Spaces& spaces_;
  io::CsvReader& csv_;
  StateFinder finder_;
  Names header_;
  bool has_header_ = true;
  std::size_t first_line_ = 0;  ///< Of a table with no header.
  std::vector<std::size_t> columns_;
  std::vector<float> values_;
};

}  // namespace

Predicted predict(const Viewer& viewer, io::CsvReader& csv, std::ostream& out) {
  if (!csv.next()) refuse("{} is empty. Write one state a row", csv.name());
  if (!viewer.spaces().features.empty()) return predict_cases(viewer, csv, out);
  StateRows rows(viewer.spaces(), csv);
  Sheet sheet(viewer.spaces(), rows.header(), out);
  Predicted count;
  Names cells;
  for (bool more = !rows.has_header() || csv.next(); more && out; more = csv.next()) {
    const StateView view = viewer.view("", rows.read(cells));
    sheet.add(cells, view);
    ++count.rows;
    if (!view.value) ++count.no_data;
  }
  return count;
}

}  // namespace qlearn::present
