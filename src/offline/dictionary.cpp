#include "offline/dictionary.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/text.hpp"
#include "offline/cells.hpp"

namespace qlearn::offline {

Dictionary::Dictionary(std::span<const std::string> labels)
    : labels_(labels.begin(), labels.end()) {
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    by_spelling_.emplace(digest_of(labels[i]), i);
    by_key_.emplace(digest_of(label_key(labels[i])), i);
  }
}

std::optional<std::uint32_t> Dictionary::find(std::string_view cell) const {
  const auto spelled = by_spelling_.find(digest_of(cell));
  if (spelled != by_spelling_.end()) return spelled->second;
  const auto keyed = by_key_.find(digest_of(label_key(cell)));
  return keyed != by_key_.end() ? std::optional(keyed->second) : std::nullopt;
}

std::uint32_t Dictionary::add_spelling(std::string_view cell) {
  if (std::ranges::any_of(cell, [](unsigned char c) { return c < ' '; })) {
    throw BadCell(
        fmt::format("'{}' holds a line break or another control character. Is a quote left open?",
                    io::excerpt(cell)));
  }
  std::string label = plain_label(cell);
  const auto [entry, is_new] = by_key_.emplace(digest_of(label_key(cell)), labels_.size());
  if (is_new) {
    labels_.push_back(std::move(label));
  } else if (const std::string& known = labels_[entry->second]; known != label) {
    const std::string both = fmt::format("'{}' and '{}'", io::excerpt(known), io::excerpt(label));
    // Single letters are the one place where people tell things apart by case alone.
    if (label.size() == 1 && known.size() == 1)
      throw BadCell(both + " differ only in letter case. Spell them alike, or rename one");
    if (merged_.empty()) merged_ = both;
  }
  by_spelling_.emplace(digest_of(cell), entry->second);
  return entry->second;
}

std::vector<std::uint32_t> Dictionary::ranks() const {
  std::vector<std::pair<double, std::string>> order;
  for (const std::string& label : labels_) {
    std::string key = label_key(label);
    order.emplace_back(to_number(key).value_or(INFINITY), std::move(key));
  }
  return ranks_by(order.size(), [&](auto a, auto b) { return order[a] < order[b]; });
}

void warn_of_merging(const Dictionary& labels, std::string_view column,
                     std::vector<Warning>& warnings) {
  if (labels.merged().empty()) return;
  warnings.push_back({"spelling", fmt::format("In the column '{}', {} count as one label. If they "
                                              "are not, rename one.",
                                              io::excerpt(column), labels.merged())});
}

}  // namespace qlearn::offline
