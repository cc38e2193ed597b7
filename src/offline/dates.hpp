#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace qlearn::offline {

/// How to read a date like 01/02/2024.
enum class DateOrder : std::uint8_t { day_first, month_first };

/// The seconds since 1970 of a date, a time of day or both, in the spellings of ISO 8601 and of
/// spreadsheets: 2024-01-31T09:30:00+01:00, 31.01.2024 9:30, 1/31/24 9:30 AM, 31 Jan 2024, 2024-01.
std::optional<double> seconds_of(std::string_view text, DateOrder order);

}  // namespace qlearn::offline
