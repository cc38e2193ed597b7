#pragma once

/// Marks a function that a GPU runs too. A constexpr function needs no mark.
#ifdef __CUDACC__
#define QLEARN_ANYWHERE __host__ __device__
#else
#define QLEARN_ANYWHERE
#endif
