#pragma once

#include "qlearn/agent.hpp"
#include "qlearn/environment.hpp"
#include "qlearn/error.hpp"
#include "qlearn/random.hpp"
#include "qlearn/sweep.hpp"
#include "qlearn/verbs.hpp"
