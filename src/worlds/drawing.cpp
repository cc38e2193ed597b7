#include "worlds/drawing.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "worlds/grid_world.hpp"

namespace qlearn::worlds {
namespace {

/// A cell that is left empty. It is free inside the drawing, and may be mere margin around it.
constexpr char blank = ' ';
constexpr char side_by_side = '\0';
constexpr auto none = std::string_view::npos;

using Rows = std::vector<std::string>;

bool is_blank(const std::string& row) {
  return trim(row).empty();
}

bool holds(const Rows& rows, std::string_view cells) {
  return std::ranges::any_of(rows, [&](const std::string& row) { return row.find(cells) != none; });
}

class Reader {
 public:
  Reader(const Legend& legend, const Canvas& canvas) : legend_(legend), canvas_(canvas) {}

  Grid read(io::Lines text) {
    gather(text);
    separator_ = find_separator();
    Rows rows;
    std::size_t widest = 0;
    for (const io::Line& line : lines_) {
      rows.push_back(cells_of(line));
      widest = std::max(widest, rows.back().size());
      check_grid_size(canvas_.name, rows.size(), widest);
    }
    if (std::ranges::all_of(rows, is_blank)) {
      refuse(
          "{} draws no grid. Use # for a wall, . for a free cell, S for the start and G for the "
          "goal. For other symbols: {}",
          canvas_.name, canvas_.remedy);
    }
    if (holds(rows, {&symbol::free, 1})) {
      std::erase_if(rows, is_blank);
      square_off(rows, symbol::wall);
    } else {
      check_blanks_are_clear(rows);
      std::erase(rows, "");
      square_off(rows, symbol::free);
    }
    return grid_of(rows);
  }

 private:
  bool is_known(char c) const { return legend_.find({&c, 1}).has_value(); }

  bool is_empty(std::string_view line) const {
    return std::ranges::all_of(line, [&](char c) {
      return c == ' ' || (std::string_view("\t,;").find(c) != none && !is_known(c));
    });
  }

  /// A title or a note has a word in it, which a row with one stray symbol has not.
  bool is_prose(std::string_view line) const {
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    for (auto end = line.begin(); end != line.end();) {
      const auto begin = std::find_if(end, line.end(), is_letter);
      end = std::find_if_not(begin, line.end(), is_letter);
      const auto strange = std::find_if_not(begin, end, [&](char c) { return is_known(c); });
      const auto also_strange = [&](char c) { return c != *strange && !is_known(c); };
      if (end - begin >= 3 && std::any_of(strange, end, also_strange) &&
          !legend_.find({begin, end})) {
        return true;
      }
    }
    return false;
  }

  /// Keeps the lines from the drawing's first row to its last.
  void gather(io::Lines text) {
    std::size_t last = 0;
    while (const auto line = text.next()) {
      const bool is_row = !is_empty(line->text) && !(canvas_.has_captions && is_prose(line->text));
      if (lines_.empty() && !is_row) continue;
      lines_.push_back(*line);
      check_grid_size(canvas_.name, lines_.size(), 1);
      if (is_row) last = lines_.size();
    }
    lines_.resize(last);
  }

  char find_separator() const {
    for (const char mark : {',', ';', '\t'}) {
      const auto has_mark = [&](const io::Line& line) {
        return trim(line.text).find(mark) != none;
      };
      if (!is_known(mark) && std::ranges::any_of(lines_, has_mark)) return mark;
    }
    // Spaces split cells only where they cannot be cells: each symbol stands alone between them,
    // and the ground has symbols of its own.
    bool spaced = false;
    bool marks_ground = false;
    for (const io::Line& line : lines_) {
      for (std::string_view rest = trim(line.text); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find(' '));
        const std::optional<char> cell = legend_.find(word);
        if (!cell && io::first_character(word) != word) return side_by_side;
        rest = trim(rest.substr(word.size()));
        spaced |= !rest.empty();
        marks_ground |=
            cell && cell != symbol::wall && cell != symbol::start && cell != symbol::goal;
      }
    }
    return spaced && marks_ground ? ' ' : side_by_side;
  }

  std::string cells_of(const io::Line& line) const {
    std::string cells;
    std::string_view rest = line.text;
    while (!rest.empty()) {
      const std::string_view piece = separator_ == side_by_side
                                         ? io::first_character(rest)
                                         : rest.substr(0, rest.find(separator_));
      rest.remove_prefix(
          std::min(rest.size(), piece.size() + (separator_ == side_by_side ? 0 : 1)));
      std::string_view symbol = io::trim_spaces(piece);
      if (symbol.size() >= 2 && symbol.front() == '"' && symbol.back() == '"') {
        symbol = trim(symbol.substr(1, symbol.size() - 2));
      }
      if (symbol.empty()) {
        if (separator_ != ' ') cells += blank;
      } else if (const auto cell = legend_.find(symbol)) {
        cells += *cell;
      } else if (symbol != "\uFE0F") {  // That one only asks for an emoji's colours.
        refuse("{}, line {}: cell {} is '{}', which has no meaning here. {}", canvas_.name,
               line.number, cells.size() + 1, io::excerpt(symbol), canvas_.remedy);
      }
    }
    // A last separator is followed by one more cell, which is empty.
    if (separator_ != side_by_side && separator_ != ' ' && line.text.ends_with(separator_)) {
      cells += blank;
    }
    return cells;
  }

  /// Where only blanks mark free cells, refuses the drawings that could be read in two ways.
  void check_blanks_are_clear(const Rows& rows) const {
    const bool walled = std::ranges::all_of(
        rows, [](const std::string& row) { return row.empty() || trim(row).starts_with('#'); });
    if (const auto empty = std::ranges::find(rows, ""); empty != rows.end() && !walled) {
      refuse(
          "{}, line {}: this empty line may be a row of free cells. Remove it, or draw free "
          "cells as '.'",
          canvas_.name, lines_[empty - rows.begin()].number);
    }
    const auto is_spaced = [](const std::string& row) {
      return std::ranges::adjacent_find(
                 row, [](char a, char b) { return a != blank && b != blank; }) == row.end();
    };
    if (separator_ == side_by_side && holds(rows, "# # #") &&
        std::ranges::all_of(rows, is_spaced)) {
      refuse("{}: its spaces may be free cells, or may only split cells. Draw free cells as '.'",
             canvas_.name);
    }
  }

  /// Cuts the blank margins off, and fills short rows with `filler`.
  static void square_off(Rows& rows, char filler) {
    std::size_t left = none;
    std::size_t right = 0;
    bool even_left = true;
    bool even_right = true;
    bool even_lengths = true;
    for (const std::string& row : rows) {
      left = std::min(left, row.find_first_not_of(blank));
      right = std::max(right, row.find_last_not_of(blank) + 1);
      even_left &= row.find_first_not_of(blank) == rows[0].find_first_not_of(blank);
      even_right &= row.find_last_not_of(blank) == rows[0].find_last_not_of(blank);
      even_lengths &= row.size() == rows[0].size();
    }
    // Where blanks are the free cells, those beside an uneven outline belong to the drawing.
    const bool blanks_count = filler == symbol::free;
    if (blanks_count && !even_left) left = 0;
    if (blanks_count && !even_right && even_lengths) right = rows[0].size();
    for (std::string& row : rows) {
      row.resize(row.find_last_not_of(blank) + 1);
      row.resize(right, filler);
      row.erase(0, left);
      std::ranges::replace(row, blank, symbol::free);
    }
  }

  const Legend& legend_;
  Canvas canvas_;
  std::vector<io::Line> lines_;
  char separator_ = side_by_side;
};

}  // namespace

Grid read_drawing(io::Lines lines, const Legend& legend, const Canvas& canvas) {
  return Reader(legend, canvas).read(lines);
}

}  // namespace qlearn::worlds
