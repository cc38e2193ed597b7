#include "worlds/labels.hpp"

#include <algorithm>
#include <numeric>

#include <xxhash.h>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "worlds/limits.hpp"

namespace qlearn::worlds {
namespace {

std::string_view without_zero_decimals(std::string_view label) {
  const std::size_t point = label.find_last_not_of('0');
  const bool padded = point != std::string_view::npos && point + 1 < label.size() &&
                      label[point] == '.' && label.find('.') == point &&
                      to_number(label.substr(0, point));
  return padded ? label.substr(0, point) : label;
}

/// What all spellings of a label share. A million labels collide once in 30 million tables.
std::uint64_t key_of(std::string_view label) {
  const bool full_stop = label.size() > 3 && label.find('.') == label.size() - 1;
  const std::string plain = folded(label.substr(0, label.size() - (full_stop ? 1 : 0)));
  return XXH3_64bits(plain.data(), plain.size());
}

}  // namespace

std::uint32_t Labels::add(const io::CsvReader& csv, std::size_t column) {
  const std::string_view label = without_zero_decimals(csv.cell(column));
  const auto* const recent = std::ranges::find_if(recent_, [&](std::uint32_t number) {
    return number < names_.size() && names_[number] == label;
  });
  recent_ = {recent != recent_.end() ? *recent : number_of(label, csv, column), recent_[0]};
  return recent_[0];
}

std::uint32_t Labels::number_of(std::string_view label, const io::CsvReader& csv,
                                std::size_t column) {
  if (label.empty()) {
    refuse("{}: column {} is empty. Name its {} in every row", csv.where(), column + 1, kind_);
  }
  if (label.size() > limits::label_bytes) {
    refuse("{}: the {} '{}' is longer than the limit of {} bytes", csv.where(), kind_,
           io::excerpt(label), limits::label_bytes);
  }
  const auto [entry, is_new] = numbers_.try_emplace(key_of(label), names_.size());
  if (is_new) {
    if (names_.size() == most_) {
      refuse("{}: there are more {}s than the limit of {}", csv.where(), kind_, with_commas(most_));
    }
    if (std::ranges::any_of(label, [](unsigned char c) { return c < ' '; })) {
      refuse(
          "{}: the {} '{}' holds a line break or another control character. Is a quote left open?",
          csv.where(), kind_, io::excerpt(label));
    }
    names_.emplace_back(label);
  } else if (const std::string& known = names_[entry->second]; known != label) {
    // Single letters are the one place where people tell things apart by case alone.
    if (label.size() == 1) {
      refuse(
          "{}: the {}s '{}' and '{}' differ only in letter case. Spell them alike, or rename one",
          csv.where(), kind_, known, label);
    }
    if (note_.empty()) note_ = fmt::format(". '{}' and '{}' count as one {}", known, label, kind_);
  }
  return entry->second;
}

std::optional<std::uint32_t> Labels::find(std::string_view label) const {
  const auto entry = numbers_.find(key_of(without_zero_decimals(trim(label))));
  return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
}

std::vector<std::uint32_t> Labels::sort() {
  std::vector<std::uint32_t> places(names_.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<std::pair<double, std::uint32_t>> order;
  for (const std::uint32_t old : places) {
    const std::optional<double> value = to_number(names_[old]);
    if (!value) return places;
    order.emplace_back(*value, old);
  }
  std::ranges::sort(order);

  std::vector<std::string> sorted;
  for (const auto& [value, old] : order) {
    places[old] = sorted.size();
    sorted.push_back(std::move(names_[old]));
  }
  names_ = std::move(sorted);
  for (auto entry = numbers_.begin(); entry != numbers_.end(); ++entry) {
    entry.value() = places[entry->second];
  }
  return places;
}

}  // namespace qlearn::worlds
