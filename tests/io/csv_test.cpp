#include "io/csv.hpp"

#include <string>
#include <vector>

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/helpers.hpp"

namespace qlearn::io {
namespace {

using testing::ElementsAre;

/// Each row as "LINE:cell|cell".
std::vector<std::string> rows_of(std::string_view content) {
  CsvReader csv(content, "t.csv");
  std::vector<std::string> rows;
  while (csv.next()) rows.push_back(fmt::format("{}:{}", csv.line(), fmt::join(csv.cells(), "|")));
  return rows;
}

/// The numbers in the second column, below a header.
std::vector<double> numbers_of(const std::vector<std::string>& cells, char separator) {
  std::string content = fmt::format("name{}size\n", separator);
  for (const std::string& cell : cells) content += fmt::format("x{}\"{}\"\n", separator, cell);
  CsvReader csv(content, "t.csv");
  csv.next();
  std::vector<double> numbers;
  while (csv.next()) numbers.push_back(csv.number(1, "size"));
  return numbers;
}

TEST(Csv, FindsTheSeparator) {
  for (const char* text : {"a,b\n1,2", "a;b\n1;2", "a\tb\n1\t2", "a|b\n1|2", "a , \"b\"\n1,2,,"}) {
    EXPECT_THAT(rows_of(text), ElementsAre("1:a|b", "2:1|2")) << text;
  }
  EXPECT_THAT(rows_of("a;0,5\nb;1,5\n"), ElementsAre("1:a|0,5", "2:b|1,5"));
  EXPECT_THAT(rows_of("a,b\nx;y,1\n"), ElementsAre("1:a|b", "2:x;y|1"));
  EXPECT_THAT(rows_of("a\nb\n"), ElementsAre("1:a", "2:b"));
}

TEST(Csv, CountsLinesHoweverTheyEnd) {
  EXPECT_THAT(rows_of("\uFEFFa,b\r\n\r\n,\r\n\"x\r\ny\",2\r3,4"),
              ElementsAre("1:a|b", "4:x\ny|2", "6:3|4"));
}

TEST(Csv, PassesOverATitle) {
  EXPECT_THAT(rows_of("sep=;\nSales, by shop;;\n\na;b;c\n1;2;3\n"),
              ElementsAre("4:a|b|c", "5:1|2|3"));
}

TEST(Csv, StreamsAFileAcrossItsBlocks) {
  const Scratch scratch;
  const std::string cell = std::string(1000, 'x') + "é";
  std::string content;
  constexpr std::size_t rows = 2500;
  for (std::size_t i = 1; i <= rows; ++i) content += fmt::format("{},{}\r\n", i, cell);
  CsvReader csv(scratch.write("long.csv", content));
  std::size_t right = 0;
  while (csv.next()) right += csv.number(0, "row") == csv.line() && csv.cell(1) == cell ? 1 : 0;
  EXPECT_EQ(right, rows);
}

TEST(Csv, KeepsACrlfWholeAtTheEdgeOfABlock) {
  const std::string half = "a," + std::string(CsvReader::most_row_bytes - 4, 'x');
  const std::string content = half + "\r\n" + half + "x\r\nb,c\r\n";
  ASSERT_EQ(content[2 * CsvReader::most_row_bytes - 1], '\r');
  EXPECT_EQ(rows_of(content).back(), "3:b|c");
}

TEST(Csv, RefusesWhatItCannotRead) {
  using namespace std::string_view_literals;
  EXPECT_THAT([] { rows_of("a,b\n\"1,2\n3,4\n"); }, is_refused_with("t.csv, line 2", "quote"));
  EXPECT_THAT([] { rows_of("a,b\ncaf\xE9,2\n"); }, is_refused_with("line 2", "UTF-8"));
  EXPECT_THAT([] { rows_of("a\0,\0b\0"sv); }, is_refused_with("line 1", "UTF-8"));
  EXPECT_THAT([] { rows_of(std::string(CsvReader::most_row_bytes, 'x')); },
              is_refused_with("line 1", "limit"));
  const Scratch scratch;
  EXPECT_THAT([&] { CsvReader(scratch / "no.csv").next(); }, is_refused_with("no.csv"));
  EXPECT_THAT([&] { CsvReader(scratch / "").next(); }, is_refused_with("cannot read"));
}

TEST(CsvNumbers, ReadsWhatSpreadsheetsWrite) {
  EXPECT_THAT(numbers_of({"0,5", "−2,25", "1.234,5", "1 000", "1,5E-1", "12,5 %"}, ';'),
              ElementsAre(0.5, -2.25, 1234.5, 1000, 0.15, 0.125));
  EXPECT_THAT(numbers_of({"+.5", "1,234.5", "1,234,567", "25%", "1/4", "(6)", "1.234"}, ','),
              ElementsAre(0.5, 1234.5, 1234567, 0.25, 0.25, -6, 1.234));
}

TEST(CsvNumbers, SettlesADoubtfulMarkByTheOtherNumbers) {
  EXPECT_THAT(numbers_of({"1.234", "1,234", "0,5"}, ';'), ElementsAre(1234, 1.234, 0.5));
  EXPECT_THAT(numbers_of({"1.234", "1,234", "0.5"}, ';'), ElementsAre(1.234, 1234, 0.5));
  EXPECT_THAT([] { numbers_of({"1,234"}, ','); }, is_refused_with("line 2", "thousands"));
  EXPECT_THAT([] { numbers_of({"1.234"}, ';'); }, is_refused_with("line 2", "thousands"));
}

TEST(CsvNumbers, RefusesTheRest) {
  for (const char* text : {"", "nan", "inf", "1e999", "1/0", "1,2,3", "--1", "5 kg"}) {
    EXPECT_THAT([&] { numbers_of({text}, ','); }, is_refused_with("line 2", "size")) << text;
  }
}

TEST(CsvCell, StaysTextInASpreadsheet) {
  EXPECT_EQ(csv_cell("left"), "left");
  EXPECT_EQ(csv_cell("-3"), "-3");
  EXPECT_EQ(csv_cell("0,1"), "\"0,1\"");
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("@say \"hi\""), "\"'@say \"\"hi\"\"\"");
}

RC_GTEST_PROP(CsvCell, ComesBackFromTheReader, ()) {
  const auto inner =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a ,;\t\"\n")));
  const std::string text = "<" + inner + ">";
  const std::string content = "a,b\n" + csv_cell(text) + ",c\n";
  RC_ASSERT(rows_of(content).back() == "2:" + text + "|c");
}

}  // namespace
}  // namespace qlearn::io
