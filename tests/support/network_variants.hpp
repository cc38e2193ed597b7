#pragma once

#include <map>
#include <string>

#include "qlearn/settings.hpp"

namespace qlearn {

/// Each part of the DQN family by itself, and all of them together. The networks are small.
inline std::map<std::string, Settings> network_variants() {
  std::map<std::string, Settings> variants{
      {"plain", {.double_q = false}},
      {"double", {.double_q = true}},
      {"soft target", {.tau = 0.05}},
      {"huber", {.loss = Loss::huber}},
      {"clipped", {.clip_norm = 0.5}},
      {"dueling", {.dueling = true}},
      {"prioritized", {.prioritized = true}},
      {"noisy", {.noisy = true}},
      {"munchausen", {.munchausen = true}},
      {"all",
       {.tau = 0.05,
        .loss = Loss::huber,
        .clip_norm = 0.5,
        .dueling = true,
        .prioritized = true,
        .noisy = true,
        .munchausen = true}},
      {"pqn", {.algo = Algo::pqn}},
      {"pqn with all",
       {.algo = Algo::pqn, .loss = Loss::huber, .clip_norm = 0.5, .dueling = true, .noisy = true}}};
  for (auto& [name, settings] : variants) {
    settings.algo = settings.algo.value_or(Algo::dqn);
    settings.hidden = {{24}};
    settings.batch_size = 16;
    settings.dueling = settings.dueling.value_or(false);
    if (settings.algo != Algo::dqn) continue;
    settings.prioritized = settings.prioritized.value_or(false);
    settings.warmup = 50;
  }
  return variants;
}

}  // namespace qlearn
