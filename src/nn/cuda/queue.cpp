#include "nn/cuda/queue.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/memory.hpp"

namespace qlearn::nn::cuda {
namespace {

constexpr std::size_t inbox_bytes = std::size_t{32} << 20U;

bool any_overlap(const std::vector<Range>& these, const std::vector<Range>& those) {
  return std::ranges::any_of(these, [&](Range one) {
    return std::ranges::any_of(those, [&](Range other) { return one.overlaps(other); });
  });
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) fail("CUDA failed: {}", cudaGetErrorString(status));
}

Queue::Queue() {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  check(cudaMalloc(&inbox_, inbox_bytes));
}

Queue::~Queue() {
  for (const auto& [routine, graph] : graphs_) {
    if (graph != nullptr) cudaGraphExecDestroy(graph);
  }
  cudaFree(inbox_);
  cudaStreamDestroy(stream_);
}

const void* Queue::post(const void* values, std::size_t bytes) {
  const std::size_t start = round_up(outbox_.size(), alignof(std::max_align_t));
  if (start + bytes > inbox_bytes) refuse("these observations are too long for device cuda");
  outbox_.resize(start + bytes);
  std::copy_n(static_cast<const std::byte*>(values), bytes, outbox_.begin() + start);
  return static_cast<const std::byte*>(inbox_) + start;
}

// A copy from memory that is not pinned has been read by the time that it returns.
void Queue::send_post() {
  if (outbox_.empty()) return;
  check(cudaMemcpyAsync(inbox_, outbox_.data(), outbox_.size(), cudaMemcpyHostToDevice, stream_));
  outbox_.clear();
}

void Queue::repeat(Routine routine, const std::function<void()>& work) {
  const auto [entry, is_new] = graphs_.try_emplace(routine);
  if (is_new) return work();  // The libraries set themselves up, which is not to be recorded.
  if (entry->second == nullptr) {
    entry->second = record(work);
  } else {
    mode_ = Mode::replaying;
    work();
  }
  mode_ = Mode::direct;
  send_post();
  check(cudaGraphLaunch(entry->second, stream_));
}

cudaGraphExec_t Queue::record(const std::function<void()>& work) {
  mode_ = Mode::recording;
  jobs_.clear();
  check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
  work();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream_, &graph));
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph, 0));
  check(cudaGraphDestroy(graph));
  return ready;
}

bool Queue::Job::conflicts_with(const Job& other) const {
  return any_overlap(reads, other.writes) || any_overlap(writes, other.reads) ||
         any_overlap(writes, other.writes);
}

void Queue::wait_for_others(Ranges reads, Ranges writes) {
  Job job{reads, writes, std::vector<bool>(jobs_.size()), {}};
  std::vector<cudaGraphNode_t> awaited;
  for (std::size_t i = jobs_.size(); i-- > 0;) {
    if (job.follows[i] || !job.conflicts_with(jobs_[i])) continue;
    awaited.insert(awaited.end(), jobs_[i].ends.begin(), jobs_[i].ends.end());
    job.follows[i] = true;
    for (std::size_t j = 0; j < i; ++j) job.follows[j] = job.follows[j] || jobs_[i].follows[j];
  }
  check(cudaStreamUpdateCaptureDependencies(stream_, awaited.data(), nullptr, awaited.size(),
                                            cudaStreamSetCaptureDependencies));
  jobs_.push_back(std::move(job));
}

void Queue::note_ends() {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* ends = nullptr;
  const cudaGraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream_, &status, nullptr, nullptr, &ends, &edges, &count));
  jobs_.back().ends.assign(ends, ends + count);
}

}  // namespace qlearn::nn::cuda
