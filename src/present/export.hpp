#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "present/states.hpp"
#include "qlearn/policy.hpp"

/// A policy in forms that need no qlearn. docs/export.md gives each one's layout.
namespace qlearn::present {

/// A row for each state, or for each bin of a table over vectors.
void write_csv(const Viewer& viewer, std::ostream& out);

/// One C99 header. Every name in it begins with `name`, made into an identifier.
void write_c_header(const Policy& policy, std::string_view name, std::ostream& out);

void write_onnx(const Policy& policy, std::ostream& out);

}  // namespace qlearn::present
