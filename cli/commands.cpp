#include "commands.hpp"

#include <cstdlib>
#include <iostream>

#include <sys/ioctl.h>
#include <unistd.h>

#include "call.hpp"
#include "core/fail.hpp"
#include "present/terminal.hpp"

namespace qlearn::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Status dispatch(Call call) {
  const std::string& command = call.given.command;
  if (command == "train") return train(call);
  if (command == "sweep") return sweep(call);
  if (command == "solve") return solve(call);
  if (command == "fit") return fit(call);
  if (command == "eval") return eval(call);
  if (command == "show") return show(call);
  if (command == "predict") return predict(call);
  if (command == "report") return report(call);
  if (command == "export") return export_policy(call);
  if (command == "list") return call.print(present::catalog_json(), present::catalog_text());
  return call.print("", call.given.help);
}

}  // namespace

Status Call::print(const std::string& json, const std::string& text) const {
  console.out << (given.json ? json + '\n' : text) << std::flush;
  if (!console.out) fail("cannot write the result to stdout");
  return done;
}

void Call::warn(const std::vector<Warning>& warnings) const {
  for (const auto& [code, message] : warnings)
    console.err << "warning (" << code << "): " << message << '\n';
}

Console Console::standard() {
  winsize size{};
  const bool is_terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
  const int columns = size.ws_col > 0 ? size.ws_col : 80;
  const bool colour =
      isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  return {std::cout, std::cerr, is_terminal ? columns : 0, colour};
}

int run(std::span<const std::string> words, const Console& console, const api::Hooks& hooks) {
  const auto report = [&](const char* message, Status status) {
    console.err << "error: " << message << '\n';
    return status;
  };
  try {
    return dispatch({parse_arguments(words), console, hooks});
  } catch (const InputError& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory", failed);
  } catch (const std::exception& error) {
    return report(error.what(), failed);
  }
}

}  // namespace qlearn::cli
