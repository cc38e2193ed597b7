#pragma once

#include <ostream>

#include "io/csv.hpp"
#include "present/states.hpp"
#include "qlearn/results.hpp"

namespace qlearn::present {

/// Writes each row of `csv` with what the policy makes of its state, one row at a time.
Predicted predict(const Viewer& viewer, io::CsvReader& csv, std::ostream& out);

}  // namespace qlearn::present
