#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/fields.hpp"
#include "core/text.hpp"

namespace qlearn {

/// How each type of setting is typed and printed: `parse` and `print` undo each other, `form` says
/// in words what `parse` takes, and `numbers` lists what the field's range applies to.
template <class T>
struct Spelling;

template <>
struct Spelling<bool> {
  static std::string form() { return "true or false"; }
  static std::optional<bool> parse(std::string_view text) {
    const std::string word = lowercase(text);
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
  }
  static std::string print(bool value) { return value ? "true" : "false"; }
  static std::vector<double> numbers(bool /*value*/) { return {}; }
};

template <>
struct Spelling<std::int64_t> {
  static std::string form() { return "a whole number"; }
  static auto parse(std::string_view text) { return to_integer(text); }
  static std::string print(std::int64_t value) { return std::to_string(value); }
  static std::vector<double> numbers(std::int64_t value) { return {static_cast<double>(value)}; }
};

template <>
struct Spelling<double> {
  static std::string form() { return "a number such as 0.5"; }
  static auto parse(std::string_view text) { return to_number(text); }
  static std::string print(double value) { return fmt::format("{}", value); }
  static std::vector<double> numbers(double value) { return {value}; }
};

template <>
struct Spelling<std::string> {
  static std::string form() { return "some text"; }
  static std::optional<std::string> parse(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(std::string(text));
  }
  static std::string print(const std::string& value) { return value; }
  static std::vector<double> numbers(const std::string& /*value*/) { return {}; }
};

template <>
struct Spelling<std::vector<int>> {
  static std::string form() { return "whole numbers such as 64,64, or none"; }
  static std::optional<std::vector<int>> parse(std::string_view text) {
    std::vector<int> counts;
    if (lowercase(text) == "none") return counts;
    for (const std::string_view piece : split(text, ",x")) {
      const auto count = to_integer(piece);
      if (!count || !std::in_range<int>(*count)) return std::nullopt;
      counts.push_back(static_cast<int>(*count));
    }
    return counts;
  }
  static std::string print(const std::vector<int>& value) {
    return value.empty() ? "none" : fmt::format("{}", fmt::join(value, ","));
  }
  static std::vector<double> numbers(const std::vector<int>& value) {
    return {value.begin(), value.end()};
  }
};

template <class Enum>
  requires std::is_enum_v<Enum>
struct Spelling<Enum> {
  static std::string form() {
    std::vector<std::string_view> names;
    for (const Choice& choice : choices(Enum{})) names.push_back(choice.name);
    return fmt::format("one of {}", fmt::join(names, ", "));
  }
  static std::optional<Enum> parse(std::string_view text) {
    std::string name = lowercase(text);
    std::ranges::replace(name, '_', '-');
    const auto all = choices(Enum{});
    const auto found = std::ranges::find(all, name, &Choice::name);
    if (found == all.end()) return std::nullopt;
    return static_cast<Enum>(found - all.begin());
  }
  static std::string print(Enum value) { return std::string(name_of(value)); }
  static std::vector<double> numbers(Enum /*value*/) { return {}; }
};

template <>
struct Spelling<Schedule> {
  static std::string form() { return "a number, or FROM:TO:STEPS as in 1:0.05:10000"; }
  static std::optional<Schedule> parse(std::string_view text) {
    const auto pieces = split(text, ":");
    if (pieces.size() != 3) return to_number(text);
    const auto from = to_number(pieces[0]);
    const auto to = to_number(pieces[1]);
    const auto steps = to_integer(pieces[2]);
    if (!from || !to || !steps || *steps < 1) return std::nullopt;
    return Schedule(*from, *to, *steps);
  }
  static std::string print(Schedule value) {
    if (value.steps <= 0) return fmt::format("{}", value.to);
    return fmt::format("{}:{}:{}", value.from, value.to, value.steps);
  }
  static std::vector<double> numbers(Schedule value) { return {value.from, value.to}; }
};

template <>
struct Spelling<Alpha> {
  static std::string form() { return "a number, visits:POWER as in visits:0.6, or auto"; }
  static std::optional<Alpha> parse(std::string_view text) {
    const auto pieces = split(text, ":");
    const std::string word = lowercase(pieces[0]);
    if (pieces.size() == 1 && word == "auto") return Alpha();
    if (pieces.size() != 2 || word != "visits") return to_number(text);
    const auto power = to_number(pieces[1]);
    return power ? std::optional(Alpha::visits(*power)) : std::nullopt;
  }
  static std::string print(Alpha value) {
    if (value.kind == Alpha::Kind::automatic) return "auto";
    return fmt::format("{}{}", value.kind == Alpha::Kind::visits ? "visits:" : "", value.value);
  }
  static std::vector<double> numbers(Alpha value) {
    if (value.kind == Alpha::Kind::automatic) return {};
    return {value.value};
  }
};

}  // namespace qlearn
