#include "io/csv.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <map>
#include <system_error>

#include <csv.h>
#include <fast_float/fast_float.h>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::io {
namespace {

std::size_t count_filled(const std::vector<std::string>& row) {
  return row.size() - std::ranges::count(row, "");
}

struct Shape {
  std::size_t width = 1;
  std::size_t rows = 0;  ///< How many rows have that width.
};

/// The commonest width of two cells or more.
Shape shape_of(const std::vector<std::vector<std::string>>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const auto& row : rows) ++counts[row.size()];
  Shape shape;
  for (const auto& [width, count] : counts) {
    if (width > 1 && count >= shape.rows) shape = {width, count};
  }
  return shape;
}

/// `as_text`, which has nothing to check in plain ASCII.
std::string_view text_of(std::string_view block, std::string_view name, std::size_t first_line) {
  unsigned char high_bits = 0;
  for (const unsigned char byte : block) high_bits |= byte | static_cast<unsigned char>(byte - 1);
  return high_bits < 0x80 ? block : as_text(block, name, first_line);
}

}  // namespace

/// Hands out a file, or bytes in memory, in pieces that end where a line does.
class CsvReader::Blocks {
 public:
  explicit Blocks(std::string_view content) : rest_(content) {}
  explicit Blocks(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    file_.peek();
    if (file_.fail()) {
      refuse("cannot read {}: {}", path.string(), std::generic_category().message(errno));
    }
  }

  /// Empty at the end. A line that is too long for any row comes in parts.
  std::string_view next() {
    constexpr std::size_t size = 2 * most_row_bytes;
    if (file_.is_open()) {
      buffer_.erase(0, buffer_.size() - rest_.size());
      buffer_.resize(size);
      file_.read(&buffer_[rest_.size()], static_cast<std::streamsize>(size - rest_.size()));
      if (file_.bad()) fail("cannot read on: {}", std::generic_category().message(errno));
      buffer_.resize(rest_.size() + file_.gcount());
      rest_ = buffer_;
    }
    std::string_view block = rest_.substr(0, size);
    if (block.size() == size) {
      // A CR in the last byte may be half of a CRLF.
      const std::size_t end = block.find_last_of("\r\n", size - (block.back() == '\r' ? 2 : 1));
      if (end != std::string_view::npos) block = block.substr(0, end + 1);
    }
    rest_.remove_prefix(block.size());
    return block;
  }

 private:
  std::ifstream file_;
  std::string buffer_;
  std::string_view rest_;
};

/// Takes a line at a time, so that each row's line is known. A line with nothing to unquote is cut
/// where it lies, which is several times faster than libcsv, and libcsv gets the rest.
class CsvReader::Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1U << 16U);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// Whether the line completes a row. It does not if a quote is still open.
  bool feed(std::string_view line) {
    if (!(complete_ && cut_in_place(line)) && !parse(line)) return false;
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    return true;
  }

  std::span<const std::string_view> cells() const { return cells_; }

 private:
  static std::string_view trimmed(std::string_view cell) {
    const auto is_plain = [](signed char c) { return c > ' '; };
    return cell.empty() || (is_plain(cell.front()) && is_plain(cell.back())) ? cell
                                                                             : trim_spaces(cell);
  }

  /// False if a quote stands anywhere but at the two ends of a cell.
  bool cut_in_place(std::string_view line) {
    if (cuts_.size() <= line.size()) cuts_.resize(line.size() + 1);
    std::size_t last = 0;
    std::size_t quotes = 0;
    for (std::size_t i = 0; i < line.size(); ++i) {
      cuts_[last] = i;
      last += line[i] == separator_ ? 1 : 0;
      quotes += line[i] == '"' ? 1 : 0;
    }
    cuts_[last] = line.size();
    cells_.resize(last + 1);
    for (std::size_t i = 0, begin = 0; i <= last; begin = cuts_[i++] + 1) {
      std::string_view cell(line.data() + begin, cuts_[i] - begin);
      if (quotes > 0 && cell.size() > 1 && cell.front() == '"' && cell.back() == '"') {
        cell = cell.substr(1, cell.size() - 2);
        quotes -= 2;
      }
      cells_[i] = trimmed(cell);
    }
    return quotes == 0;
  }

  bool parse(std::string_view line) {
    if (std::exchange(complete_, false)) {
      text_.clear();
      ends_.clear();
    }
    for (const std::string_view part : {line, std::string_view("\n")}) {
      if (csv_parse(&parser_, part.data(), part.size(), on_cell, on_row, this) != part.size()) {
        throw std::bad_alloc();
      }
    }
    if (!complete_) return false;
    cells_.clear();
    for (std::size_t begin = 0; const std::size_t end : ends_) {
      cells_.push_back(trimmed(std::string_view(text_).substr(begin, end - begin)));
      begin = end;
    }
    return true;
  }

  static void on_cell(void* bytes, std::size_t size, void* self) {
    auto& splitter = *static_cast<Splitter*>(self);
    if (size > 0) splitter.text_.append(static_cast<const char*>(bytes), size);
    splitter.ends_.push_back(splitter.text_.size());
  }
  static void on_row(int /*ending*/, void* self) { static_cast<Splitter*>(self)->complete_ = true; }

  char separator_;
  csv_parser parser_{};
  bool complete_ = true;
  std::vector<std::uint32_t> cuts_;
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> cells_;
};

CsvReader::CsvReader(const std::filesystem::path& path)
    : name_(path.string()), blocks_(std::make_unique<Blocks>(path)) {
  survey();
}

CsvReader::CsvReader(std::string_view content, std::string name)
    : name_(std::move(name)), blocks_(std::make_unique<Blocks>(content)) {
  survey();
}

CsvReader::~CsvReader() = default;

/// Finds the separator that splits the most of the first rows alike, and the title above them.
void CsvReader::survey() {
  constexpr std::size_t sample_rows = 200;
  lines_ = Lines(text_of(blocks_->next(), name_, 1));
  char separator = ',';
  Shape best;
  // A tie goes to the earlier one: commas also stand inside numbers and labels.
  for (const char candidate : {'\t', ';', ',', '|'}) {
    std::vector<Row> rows;
    Splitter splitter(candidate);
    Lines lines = lines_;
    for (auto line = lines.next(); line && rows.size() < sample_rows; line = lines.next()) {
      if (!splitter.feed(line->text) || splitter.cells().empty()) continue;
      rows.emplace_back(splitter.cells().begin(), splitter.cells().end());
    }
    if (const Shape shape = shape_of(rows); shape.rows > best.rows) {
      separator = candidate;
      best = shape;
      sample_ = std::move(rows);
    }
  }
  splitter_ = std::make_unique<Splitter>(separator);
  numbers_ = NumberStyle(separator);
  const auto is_title = [&](const Row& row) { return count_filled(row) * 2 <= best.width; };
  const auto table = std::ranges::find_if_not(sample_, is_title);
  title_rows_ = table == sample_.end() ? 0 : table - sample_.begin();
}

bool CsvReader::next() {
  for (; title_rows_ > 0; --title_rows_) next_filled();
  ++rows_;
  return next_filled();
}

bool CsvReader::next_filled() {
  std::size_t bytes = 0;
  while (true) {
    const std::optional<Line> line = lines_.next();
    if (!line) {
      const std::string_view block = blocks_->next();
      if (block.empty()) break;
      lines_ = Lines(text_of(block, name_, lines_.next_number()), lines_.next_number());
      continue;
    }
    if (bytes == 0) line_ = line->number;
    bytes += line->text.size() + 1;
    if (bytes > most_row_bytes) {
      refuse("{}: this row is longer than the limit of {} bytes. Is a quote left open?", where(),
             with_commas(most_row_bytes));
    }
    if (!splitter_->feed(line->text)) continue;
    cells_ = splitter_->cells();
    if (!cells_.empty()) return true;
    bytes = 0;
  }
  cells_ = {};
  if (bytes > 0) refuse("{}: a quote opens here and never closes. Close or remove it", where());
  return false;
}

double CsvReader::number(std::size_t column, std::string_view what) {
  const std::string_view text = cell(column);
  double plain = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), plain);
  const bool is_plain = error == std::errc() && end == text.end() && std::isfinite(plain) &&
                        (numbers_.has_decimal_points() || std::ranges::count(text, '.') == 0);
  return is_plain ? plain : styled_number(column, what);
}

double CsvReader::styled_number(std::size_t column, std::string_view what) {
  if (column >= sampled_.size()) sampled_.resize(column + 1);
  if (!sampled_[column]) {
    sampled_[column] = true;
    for (const Row& row : sample_) {
      if (column < row.size()) numbers_.learn_from(row[column]);
    }
  }
  const std::string_view text = cell(column);
  numbers_.learn_from(text);
  if (numbers_.is_ambiguous(text)) {
    refuse(
        "{}: the mark in the {} '{}' may begin decimals or thousands. Remove it, or add a 0 after "
        "the decimals",
        where(), what, text);
  }
  const std::optional<double> value = numbers_.read(text);
  if (!value) refuse("{}: the {} must be a number, not '{}'", where(), what, excerpt(text));
  return *value;
}

std::string CsvReader::where(std::size_t place) const {
  return counts_rows_ ? fmt::format("{}, row {}", name_, place - 1)
                      : fmt::format("{}, line {}", name_, place);
}

void CsvReader::count_rows() {
  counts_rows_ = true;
  rows_ = 0;
}

std::string csv_cell(std::string_view text) {
  const bool acts = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  std::string cell = (acts && !to_number(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\"\t\r\n") == std::string_view::npos && trim(cell) == cell) return cell;
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace qlearn::io
