#pragma once

#include <stdexcept>

namespace qlearn {

/// Any failure that qlearn reports. The message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A failure that the user can mend: a bad file, setting or observation.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace qlearn
