#pragma once

#include <ostream>

#include "io/csv.hpp"
#include "present/states.hpp"
#include "qlearn/results.hpp"

namespace qlearn::present {

/// `predict` for a policy that was fitted to a log. `csv` is at its first row.
Predicted predict_cases(const Viewer& viewer, io::CsvReader& csv, std::ostream& out);

}  // namespace qlearn::present
