#pragma once

#include <ostream>
#include <string>

#include <gtest/gtest.h>

#include "core/fields.hpp"
#include "nn/hardware.hpp"
#include "qlearn/error.hpp"

namespace qlearn {

namespace nn {

inline std::ostream& operator<<(std::ostream& out, Hardware hardware) {
  return out << name_of(hardware.device) << '_' << name_of(hardware.precision);
}

}  // namespace nn

/// Runs once for each device and precision, and says so where this build or machine lacks one.
class OnHardware : public testing::TestWithParam<nn::Hardware> {
 protected:
  void SetUp() override {
    try {
      nn::open_backend(GetParam(), {.torso = nn::Torso({1, 3, 3}, Cnn::small)}, 1);
    } catch (const InputError& lacking) {
      GTEST_SKIP() << lacking.what();
    }
  }

  static bool is_bf16() { return GetParam().precision == Precision::bf16; }
  static Settings here(const Settings& settings) {
    return overlay(settings, {.precision = GetParam().precision, .device = GetParam().device});
  }
};

inline auto every_hardware() {
  return testing::Values(
      nn::Hardware{Device::cpu, Precision::f32, 2}, nn::Hardware{Device::cpu, Precision::bf16, 2},
      nn::Hardware{Device::cuda, Precision::f32}, nn::Hardware{Device::cuda, Precision::bf16});
}

}  // namespace qlearn
