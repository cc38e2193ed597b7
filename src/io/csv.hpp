#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv_numbers.hpp"
#include "io/text.hpp"

namespace qlearn::io {

/// Streams the rows of a table whose cells are split by commas, semicolons or tabs. It passes over
/// empty rows, and over a title above the table. The header, if there is one, is the first row.
class CsvReader {
 public:
  static constexpr std::size_t most_row_bytes = 1U << 20U;

  /// Reads a file of any size, a block at a time.
  explicit CsvReader(const std::filesystem::path& path);
  /// Reads `content`, which must outlive the reader. `name` is for messages.
  CsvReader(std::string_view content, std::string name);
  ~CsvReader();

  /// Moves to the next row; false at the end.
  bool next();

  /// The row's trimmed cells, up to the last that is not empty. They last until `next`.
  std::span<const std::string_view> cells() const { return cells_; }
  /// Empty past the row's end.
  std::string_view cell(std::size_t column) const {
    return column < cells_.size() ? cells_[column] : "";
  }
  /// The number in a cell. Anything else is refused, and called the row's `what`.
  double number(std::size_t column, std::string_view what);

  const std::string& name() const { return name_; }
  std::size_t line() const { return line_; }  ///< Where the row begins, from 1.
  /// "FILE, line N", to begin a message.
  std::string where() const { return where(place()); }
  /// The same for a row that has been left behind.
  std::size_t place() const { return counts_rows_ ? rows_ : line_; }
  std::string where(std::size_t place) const;
  /// For a table that was never a file: messages say "row N", from 0 below the present row.
  void count_rows();

 private:
  class Blocks;
  class Splitter;
  using Row = std::vector<std::string>;

  void survey();
  bool next_filled();
  double styled_number(std::size_t column, std::string_view what);

  std::string name_;
  std::unique_ptr<Blocks> blocks_;
  std::unique_ptr<Splitter> splitter_;
  Lines lines_{""};
  std::span<const std::string_view> cells_;
  std::size_t line_ = 0, rows_ = 0;
  bool counts_rows_ = false;
  std::size_t title_rows_ = 0;
  std::vector<Row> sample_;    ///< The first rows.
  std::vector<bool> sampled_;  ///< The columns whose sample `numbers_` has seen.
  NumberStyle numbers_;
};

/// `text` as one cell of a comma-separated row. A spreadsheet never takes it for a formula.
std::string csv_cell(std::string_view text);

}  // namespace qlearn::io
