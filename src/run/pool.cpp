#include "run/pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/memory.hpp"
#include "qlearn/error.hpp"

namespace qlearn::run {
namespace {

class ThreadPool final : public Pool {
 public:
  ThreadPool(int threads, Trainer train) : most_threads_(threads), train_(std::move(train)) {}
  ~ThreadPool() override { is_interrupted_ = true; }

  void start(std::vector<Job> jobs) override {
    threads_.clear();
    jobs_ = std::move(jobs);
    next_job_ = 0;
    while (threads_.size() < std::min(most_threads_, jobs_.size()))
      threads_.emplace_back([this] { work(); });
  }

  std::optional<Ending> wait() override {
    std::unique_lock lock(mutex_);
    if (!ended_.wait_for(lock, std::chrono::milliseconds(50), [&] { return !endings_.empty(); }))
      return std::nullopt;
    Ending ending = std::move(endings_.back());
    endings_.pop_back();
    return ending;
  }

  void interrupt() override { is_interrupted_ = true; }

 private:
  void work() {
    for (std::size_t job = next_job_++; job < jobs_.size(); job = next_job_++) {
      Ending ending = is_interrupted_ ? Ending{job} : attempt(job);
      const std::lock_guard lock(mutex_);
      endings_.push_back(std::move(ending));
      ended_.notify_one();
    }
  }

  Ending attempt(std::size_t job) const {
    try {
      train_(jobs_[job], [&](const Progress& /*now*/) {
        return is_interrupted_ ? Order::interrupt : Order::go_on;
      });
      return {job};
    } catch (const InputError& error) {
      return {job, error.what(), true};
    } catch (const std::bad_alloc&) {
      return {job, "out of memory. Lower threads, so that fewer runs go side by side"};
    } catch (const std::exception& error) {
      return {job, error.what()};
    }
  }

  std::size_t most_threads_;
  Trainer train_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> next_job_ = 0;
  std::atomic<bool> is_interrupted_ = false;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Ending> endings_;
  std::vector<std::jthread> threads_;  ///< Last, so that they end before what they use.
};

}  // namespace

std::unique_ptr<Pool> thread_pool(int threads, Trainer train) {
  return std::make_unique<ThreadPool>(threads, std::move(train));
}

int side_by_side(const Settings& settings) {
  return std::max(
      static_cast<int>(settings.threads.value_or(cores_at_hand()) / settings.workers.value_or(1)),
      1);
}

}  // namespace qlearn::run
