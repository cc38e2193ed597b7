#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv.hpp"
#include "offline/cells.hpp"
#include "offline/columns.hpp"
#include "offline/dictionary.hpp"
#include "qlearn/log.hpp"

namespace qlearn::offline {

/// One pass over a log's rows. Every fault in a cell is named by its row and column.
class Table {
 public:
  /// Stands at the first row. `source` must outlive it, and `columns` is the setting.
  Table(const LogSource& source, std::string_view columns);

  /// False at the end.
  bool next();

  const Columns& columns() const { return columns_; }
  const io::CsvReader& csv() const { return *csv_; }

  std::string_view cell(std::size_t column) const { return csv_->cell(column); }
  double number(std::size_t column) { return csv_->number(column, headings_[column]); }
  /// A number that fits a float. `text` is the column's cell, or a piece of it.
  float amount(std::size_t column, std::string_view text);
  bool flag(std::size_t column);

  std::uint32_t label(std::size_t column, Dictionary& labels, std::string_view text) const try {
    return labels.add(text);
  } catch (const BadCell& fault) {
    refuse_cell(column, fault.what());
  }
  std::uint32_t label(std::size_t column, Dictionary& labels) const {
    return label(column, labels, cell(column));
  }

  [[noreturn]] void refuse_cell(std::size_t column, std::string_view fault) const;

 private:
  std::unique_ptr<io::CsvReader> csv_;
  Columns columns_;
  std::vector<std::string> headings_;  ///< What messages call each column's cells.
};

}  // namespace qlearn::offline
