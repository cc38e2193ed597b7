#include "offline/table.hpp"

#include <cmath>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::offline {
namespace {

std::unique_ptr<io::CsvReader> open_table(const LogSource& source) {
  if (source.csv) return std::make_unique<io::CsvReader>(*source.csv, source.name);
  std::error_code unreadable;
  if (std::filesystem::is_other(source.name, unreadable))
    refuse("{} is not a plain file, and a log may need reading twice. Save it first", source.name);
  return std::make_unique<io::CsvReader>(source.name);
}

}  // namespace

Table::Table(const LogSource& source, std::string_view columns)
    : csv_(open_table(source)), columns_(Columns::find(*csv_, columns)) {
  for (std::size_t i = 0; i < columns_.width(); ++i)
    headings_.push_back(fmt::format("cell in column '{}'", io::excerpt(columns_.name(i))));
  if (!columns_.has_header()) return;
  if (source.csv) csv_->count_rows();
  if (!next()) refuse("{} has a header, but no rows", source.name);
}

bool Table::next() {
  while (csv_->next()) {
    const auto cells = csv_->cells();
    if (cells.size() > columns_.width()) {
      refuse(
          "{}: this row has {} cells, but the table has {} columns. Put quotes around a cell that "
          "holds the separator",
          csv_->where(), cells.size(), columns_.width());
    }
    // A note, or the fence around a table that was pasted from Markdown.
    if (cells.size() > 1 || !(cells[0].starts_with("# ") || cells[0] == "```")) return true;
  }
  return false;
}

float Table::amount(std::size_t column, std::string_view text) {
  const auto value = text.size() == cell(column).size() ? number(column) : to_number(text);
  if (!value) refuse_cell(column, fmt::format("'{}' is not a number", io::excerpt(text)));
  if (std::abs(*value) > 1e30) refuse_cell(column, "a number must be from -1e30 to 1e30");
  return static_cast<float>(*value + 0.0);
}

bool Table::flag(std::size_t column) {
  const std::string_view text = cell(column);
  if (text == "0" || text == "False" || text == "false" || text == "FALSE" || text == "0.0")
    return false;
  const std::optional<bool> value = text == "1" || text == "True" ? true : to_flag(text);
  if (!value) refuse_cell(column, fmt::format("'{}' is neither true nor false", io::excerpt(text)));
  return *value;
}

void Table::refuse_cell(std::size_t column, std::string_view fault) const {
  refuse("{}, column '{}': {}", csv_->where(), io::excerpt(columns_.name(column)), fault);
}

}  // namespace qlearn::offline
