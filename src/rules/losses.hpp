#pragma once

#include <algorithm>

#include "qlearn/settings.hpp"

namespace qlearn::rules {

/// The derivative of the loss: of error^2, which Huber's continues in a straight line beyond 1.
constexpr float loss_slope(Loss loss, float error) {
  return 2 * (loss == Loss::huber ? std::clamp(error, -1.0F, 1.0F) : error);
}

}  // namespace qlearn::rules
