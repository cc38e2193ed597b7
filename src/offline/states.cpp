#include "offline/states.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/memory.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "offline/cells.hpp"
#include "offline/encoder.hpp"

namespace qlearn::offline {
namespace {

/// Floats hold the numbers of labels exactly up to here.
constexpr std::size_t most_labels = 1U << 24U;
constexpr int most_inputs = 10'000;
/// Beside other columns, one of whole numbers is taken for amounts if it has more values than this.
constexpr std::size_t most_codes = 32;

bool is_plain_value(std::string_view piece) {
  return to_number(piece) || is_missing(piece) || to_flag(piece) || piece == "...";
}

std::string describe(const Feature& feature) {
  if (!feature.categories.empty())
    return fmt::format("{} ({} categories)", io::excerpt(feature.name()),
                       feature.categories.size());
  return fmt::format("{} ({:.4g} to {:.4g}{})", io::excerpt(feature.name()), feature.low,
                     feature.high, feature.has_gaps ? ", with gaps" : "");
}

std::string describe(const Spaces& spaces) {
  if (spaces.size == 0) {
    return fmt::format(
        "States are {}, so they go in a table. To read numbers as amounts, use "
        "--categorical none.",
        spaces.features.size() == 1 ? "labels" : "combinations of categories");
  }
  constexpr std::size_t most = 8;
  std::vector<std::string> parts;
  for (const Feature& feature : spaces.features) parts.push_back(describe(feature));
  if (parts.size() > most) {
    parts[most - 1] = fmt::format("{} more", parts.size() - most + 1);
    parts.resize(most);
  }
  return fmt::format(
      "States hold amounts, so they go to a network: {}. To read numbers as categories, use "
      "--categorical.",
      fmt::join(parts, ", "));
}

}  // namespace

States::States(Table& table, std::string_view categorical) {
  const std::vector<std::size_t>& columns = table.columns().all(Role::state);
  for (const std::size_t column : columns) {
    const bool is_vector =
        split_vector(table.cell(column), pieces_) && std::ranges::all_of(pieces_, is_plain_value);
    widths_.push_back(is_vector ? pieces_.size() : 0);
    for (int place = is_vector ? 0 : -1; place < static_cast<int>(widths_.back()); ++place)
      parts_.push_back({{.column = table.columns().name(column), .place = place}});
    if (parts_.size() > most_inputs)
      table.refuse_cell(column, fmt::format("a state has at most {} parts", most_inputs));
  }
  if (!categorical.empty()) apply(categorical);
  is_one_label_ = widths_ == std::vector<std::size_t>{0} && !parts_[0].is_amount;
}

void States::apply(std::string_view categorical) {
  const std::string word = lowercase(categorical);
  for (Part& part : parts_) {
    part.is_category = word == "all";
    part.is_amount = word == "none";
  }
  has_list_ = word != "all" && word != "none";
  if (!has_list_) return;
  for (const std::string_view name : split(categorical, ",+")) {
    bool is_found = false;
    for (Part& part : parts_) {
      if (name_key(name) != name_key(part.feature.column) && name != part.feature.name()) continue;
      is_found = part.is_category = true;
    }
    if (!is_found) refuse("categorical names '{}', which is no column of the state", name);
  }
}

bool States::looks_like_amounts(const Part& part) const {
  std::size_t numbers = 0;
  std::size_t texts = 0;
  bool has_fraction = false;
  for (const std::string& label : part.labels.labels()) {
    // A state that stands alone as 1,2 is a cell of a grid.
    const bool is_pair = parts_.size() == 1 && label.size() < 10 && label.find(',') < label.size();
    const auto number = is_pair ? std::nullopt : io::NumberStyle().read(label);
    numbers += number ? 1 : 0;
    texts += number || is_missing(label) ? 0 : 1;
    has_fraction |= number && *number != std::trunc(*number) && label.find('/') > label.size();
  }
  const bool is_many = parts_.size() > 1 && numbers > most_codes;
  return numbers > texts && (has_fraction || is_many || has_list_);
}

bool States::reconsider() {
  bool has_changed = false;
  for (Part& part : parts_) {
    if (part.is_amount || part.is_category || !looks_like_amounts(part)) continue;
    has_changed = part.is_amount = true;
  }
  if (!has_changed) return false;
  for (Part& part : parts_) part.labels = {};
  is_one_label_ = false;
  count_ = 0;
  missing_ = no_state;
  cells_.clear();
  numbers_.clear();
  return true;
}

void States::add_label(std::uint32_t state) {
  if (count_++ == most_labels) refuse("a log has at most {} labels", with_commas(most_labels));
  cells_.push_back(static_cast<float>(state));
  if (parts_[0].labels.labels()[state] == missing_label) missing_ = state;
}

std::uint32_t States::read_parts(Table& table, Role role) {
  const std::vector<std::size_t>& columns = table.columns().all(role);
  const std::vector<std::size_t>& own = table.columns().all(Role::state);
  const std::size_t begin = cells_.size();
  bool is_blank = role == Role::next_state || parts_.size() == 1;
  for (std::size_t i = 0; i < columns.size(); ++i)
    is_blank &= (role != Role::state && columns[i] == own[i]) || is_missing(table.cell(columns[i]));
  if (is_blank) return no_state;

  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string_view cell = table.cell(columns[i]);
    if (widths_[i] == 0) {
      pieces_.assign(1, cell);
    } else if (!split_vector(cell, pieces_) || pieces_.size() != widths_[i]) {
      table.refuse_cell(columns[i], fmt::format("'{}' must be {} numbers, as in the first row",
                                                io::excerpt(cell), widths_[i]));
    }
    for (const std::string_view piece : pieces_)
      cells_.push_back(read_part(table, columns[i], piece, parts_[cells_.size() - begin]));
  }
  const Digest digest = XXH3_64bits(&cells_[begin], parts_.size() * sizeof(float));
  const auto [entry, is_new] = numbers_.emplace(digest, count_);
  is_new ? void(++count_) : cells_.resize(begin);
  return entry->second;
}

float States::read_part(Table& table, std::size_t column, std::string_view text, Part& part) const {
  const bool is_in_vector = part.feature.place >= 0;
  if (is_in_vector && text == "...")
    table.refuse_cell(column, "this vector was cut short when it was printed. Write it in full");
  if (!part.is_amount) {
    const std::uint32_t label = table.label(column, part.labels, text);
    if (label == most_labels) table.refuse_cell(column, "there are too many labels");
    return static_cast<float>(label);
  }
  return is_missing(text) ? gap : table.amount(column, text);
}

Spaces States::table_spaces(std::span<const float> cells) const {
  Spaces spaces = Spaces::finite(cells.size() / parts_.size(), 0);
  std::vector<std::vector<std::string>> names;
  for (const Part& part : parts_) {
    spaces.features.push_back(part.feature);
    names.push_back(ranked(part.labels.labels(), part.labels.ranks()));
  }
  std::vector<std::string> label(parts_.size());
  for (; !cells.empty(); cells = cells.subspan(parts_.size())) {
    for (std::size_t i = 0; i < label.size(); ++i) label[i] = names[i][std::lround(cells[i])];
    spaces.state_labels.push_back(joined_label(label));
  }
  return spaces;
}

Spaces States::network_spaces(std::span<const float> cells) const {
  Spaces spaces = Spaces::vector(0, 0);
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    Feature& feature = spaces.features.emplace_back(parts_[i].feature);
    feature.categories = ranked(parts_[i].labels.labels(), parts_[i].labels.ranks());
    Mean mean;
    for (std::size_t at = i; at < cells.size() && parts_[i].is_amount; at += parts_.size()) {
      feature.has_gaps |= cells[at] == gap;
      if (cells[at] == gap) continue;
      feature.low = mean.count() == 0 ? cells[at] : std::min(feature.low, cells[at]);
      feature.high = mean.count() == 0 ? cells[at] : std::max(feature.high, cells[at]);
      mean.add(cells[at]);
    }
    feature.mean = static_cast<float>(mean.value());
    spaces.size += feature.inputs();
    if (spaces.size > most_inputs) {
      refuse(
          "with the {} categories of '{}', a network would need more than {} inputs. Leave that "
          "column out of the state",
          with_commas(feature.inputs()), io::excerpt(feature.name()), with_commas(most_inputs));
    }
    append_input_labels(feature, spaces.value_labels);
  }
  return spaces;
}

States::Finished States::finish(Reading& reading, std::vector<Warning>& warnings) const {
  const std::size_t width = parts_.size();
  std::vector<float> cells = cells_;
  for (std::size_t i = 0; i < width; ++i) {
    const std::vector<std::uint32_t> ranks = parts_[i].labels.ranks();
    for (std::size_t at = i; at < cells.size() && !parts_[i].is_amount; at += width)
      cells[at] = static_cast<float>(ranks[std::lround(cells[at])]);
    warn_of_merging(parts_[i].labels, parts_[i].feature.name(), warnings);
  }
  const auto row = [&](std::size_t state) {
    return std::span(cells).subspan(state * width, width);
  };
  Finished finished{.ranks = ranks_by(count_, [&](std::size_t a, std::size_t b) {
                      return std::ranges::lexicographical_compare(row(a), row(b));
                    })};
  std::vector<float> sorted(cells.size());
  for (std::size_t state = 0; state < count_; ++state)
    std::ranges::copy(row(state), &sorted[finished.ranks[state] * width]);
  cells = std::move(sorted);

  const bool has_amounts = std::ranges::any_of(parts_, &Part::is_amount);
  finished.spaces = has_amounts ? network_spaces(cells) : table_spaces(cells);
  const std::size_t floats = std::size_t{count_} * finished.spaces.size;
  if (floats * sizeof(float) > memory_at_hand() / 4) {
    refuse("{} states of {} inputs each do not fit in memory. Use fewer rows or categories",
           with_commas(count_), with_commas(finished.spaces.size));
  }
  finished.inputs.reserve(floats);
  for (std::size_t state = 0; state < count_ && has_amounts; ++state)
    append_inputs(finished.spaces.features, row(state), finished.inputs);
  reading.notes.push_back(describe(finished.spaces));
  return finished;
}

}  // namespace qlearn::offline
