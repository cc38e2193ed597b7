#pragma once

#include "qlearn/error.hpp"
#include "qlearn/random.hpp"
#include "qlearn/verbs.hpp"
