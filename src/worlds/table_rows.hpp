#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/csv.hpp"
#include "worlds/labels.hpp"

namespace qlearn::worlds {

enum class Column : std::uint8_t { state, action, next_state, probability, reward, terminated };

/// The rows of a table, with its columns found by their names, or else by their usual order.
class TableRows {
 public:
  /// `needed` lists the columns in their usual order. One of them is the probability.
  TableRows(std::string_view content, const std::string& name, std::span<const Column> needed);

  /// Moves to the next row of data; false at the end.
  bool next();

  std::string_view text(Column column) const { return csv_.cell(place(column)); }
  std::uint32_t label(Column column, Labels& labels) const;
  double probability();
  double reward();
  /// False if there is no such column.
  bool terminated() const;

  std::string where() const { return csv_.where(); }

 private:
  std::size_t place(Column column) const { return *places_[static_cast<std::size_t>(column)]; }
  bool find_names(std::span<const Column> needed);
  void assume_order(std::span<const Column> needed);

  io::CsvReader csv_;
  std::array<std::optional<std::size_t>, 6> places_;
  std::size_t width_ = 0;
  bool holds_data_ = false;  ///< The first row is no header, and `next` has yet to give it.
};

}  // namespace qlearn::worlds
