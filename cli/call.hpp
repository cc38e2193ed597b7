#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "commands.hpp"

namespace qlearn::cli {

enum Status : std::uint8_t { done = 0, failed = 1, bad_input = 2, interrupted = 130 };

/// One use of the command line: what was asked, and where to answer.
struct Call {
  /// Writes the one that was asked for.
  Status print(const std::string& json, const std::string& text) const;
  void warn(const std::vector<Warning>& warnings) const;

  Arguments given;
  const Console& console;
  const api::Hooks& hooks;
};

// The commands that make a run, in make_run.cpp.
Status train(Call& call);
Status sweep(Call& call);
Status solve(Call& call);
Status fit(Call& call);

// The commands that use one, in use_run.cpp.
Status eval(const Call& call);
Status show(const Call& call);
Status predict(const Call& call);
Status report(const Call& call);
Status export_policy(const Call& call);

}  // namespace qlearn::cli
