#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <vector>

#include <cuda_runtime_api.h>

#include "nn/backend.hpp"

namespace qlearn::nn::cuda {

void check(cudaError_t status);

/// Device memory that a job reads or writes.
struct Range {
  Range(const void* first, std::size_t bytes)
      : begin(static_cast<const std::byte*>(first)),
        end(first == nullptr ? begin : begin + bytes) {}
  template <class T>
  Range(std::span<T> values) : Range(values.data(), values.size_bytes()) {}
  template <class Float>
  Range(MatrixOf<Float> matrix) : Range(matrix.values()) {}
  template <class T>
  Range(const Array<T>& array) : Range(array.data(), array.size() * sizeof(T)) {}

  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }

  const std::byte *begin, *end;
};

/// Jobs for the device, with the effect of running in the order given.
///
/// Work that repeats is recorded once, as a graph. There a job waits only for those that touch its
/// memory, so independent jobs overlap. After that the host's code still runs, but only to post the
/// values that change: they travel in one copy, and one launch does the rest.
class Queue {
 public:
  using Ranges = std::initializer_list<Range>;

  Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  cudaStream_t stream() const { return stream_; }

  /// Where these values will be while the next job runs.
  template <class T>
  std::span<const T> post(std::span<const T> values) {
    return {static_cast<const T*>(post(values.data(), values.size_bytes())), values.size()};
  }
  template <class T>
  const T* post_one(const T& value) {
    return post(std::span(&value, 1)).data();
  }

  /// `launch` puts the job on `stream()`. All that it is given, apart from what was posted, must be
  /// the same each time that work repeats.
  template <class Launch>
  void submit(Ranges reads, Ranges writes, const Launch& launch) {
    if (mode_ == Mode::replaying) return;
    mode_ == Mode::recording ? wait_for_others(reads, writes) : send_post();
    launch();
    check(cudaGetLastError());
    if (mode_ == Mode::recording) note_ends();
  }

  void repeat(Routine routine, const std::function<void()>& work);

 private:
  enum class Mode : std::uint8_t { direct, recording, replaying };

  struct Job {
    bool conflicts_with(const Job& other) const;

    std::vector<Range> reads, writes;
    std::vector<bool> follows;  ///< For each earlier job, whether it ends before this one starts.
    std::vector<cudaGraphNode_t> ends;
  };

  const void* post(const void* values, std::size_t bytes);
  void send_post();
  cudaGraphExec_t record(const std::function<void()>& work);
  void wait_for_others(Ranges reads, Ranges writes);
  void note_ends();

  cudaStream_t stream_ = nullptr;
  Mode mode_ = Mode::direct;
  std::vector<std::byte> outbox_;
  void* inbox_ = nullptr;
  std::vector<Job> jobs_;
  std::map<Routine, cudaGraphExec_t> graphs_;
};

}  // namespace qlearn::nn::cuda
