#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>

#include "io/csv.hpp"

namespace qlearn::worlds {

/// Numbers the states or the actions that a table names. People and spreadsheets spell one label in
/// several ways, so `Low` is `low` and `3.0` is `3`; otherwise each slip would make a new end.
class Labels {
 public:
  /// `kind` is "state" or "action".
  Labels(std::string_view kind, std::size_t most) : kind_(kind), most_(most) {}

  /// The number of the label in a cell, which is new if the label is.
  std::uint32_t add(const io::CsvReader& csv, std::size_t column);
  std::optional<std::uint32_t> find(std::string_view label) const;

  /// Puts labels that are all numbers in their order, and returns each old number's new one.
  std::vector<std::uint32_t> sort();

  const std::vector<std::string>& names() const { return names_; }
  /// A sentence on two spellings that were taken for one label, or "".
  const std::string& note() const { return note_; }

 private:
  std::uint32_t number_of(std::string_view label, const io::CsvReader& csv, std::size_t column);

  std::string_view kind_;
  std::size_t most_;
  tsl::robin_map<std::uint64_t, std::uint32_t> numbers_;
  std::array<std::uint32_t, 2> recent_{};  ///< A row's labels are often those of the row above.
  std::vector<std::string> names_;
  std::string note_;
};

}  // namespace qlearn::worlds
