#pragma once

#include <utility>

#include <fmt/format.h>

#include "qlearn/error.hpp"

namespace qlearn {

/// Throws an InputError. Say what is wrong, where, and what to do about it.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// Throws an Error, for a failure that is not the input's fault.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace qlearn
