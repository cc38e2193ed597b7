#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "qlearn/run.hpp"
#include "qlearn/world.hpp"

namespace qlearn::present {

/// The files of page/ as one text, with a gap for the runs. CMake makes it.
extern const char* const report_page;

/// `model_of` gives a run's model, or null.
std::string report(std::span<const Run> runs,
                   const std::function<std::shared_ptr<const Model>(const Run&)>& model_of);

}  // namespace qlearn::present
