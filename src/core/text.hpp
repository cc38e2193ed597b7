#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qlearn {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
/// The same text for every letter case and every Unicode spelling of the same letters.
std::string folded(std::string_view text);

/// The trimmed pieces between any of the `separators`, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The finite number that the whole text spells, if it spells one.
std::optional<double> to_number(std::string_view text);
/// The same for a whole number; `1e6` and `1_000_000` count.
std::optional<std::int64_t> to_integer(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(std::int64_t count);

/// " Did you mean 'x'?" for the name nearest to `typed`, or "" if none is near.
std::string did_you_mean(std::string_view typed, std::span<const std::string_view> names);

}  // namespace qlearn
