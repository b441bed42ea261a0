#include "tensor/cpu/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

namespace fluxgrad {

ThreadPool::ThreadPool(int threads) : hands_(std::max(threads, 1)) {
  for (int thread = 1; thread < threads; ++thread) {
    try {
      helpers_.emplace_back([this, thread] { serve(thread); });
    } catch (const std::system_error&) {
      break;  // the system allows no more; fewer give the same results, and leaving by an exception would abort
    }
  }
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  wake(work_posted_);
  for (std::thread& helper : helpers_) helper.join();
}

int ThreadPool::available_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

void ThreadPool::run(int64_t count, const void* body, Invoker invoke) {
  if (count == 1) return invoke(body, 0, 0);
  body_ = body;
  invoke_ = invoke;
  unfinished_ = count;
  const int64_t hands = std::ssize(hands_);
  for (int64_t i = 0; i < std::min(hands, count); ++i)
    hands_[i].unclaimed = hands_[i].size = (count - i + hands - 1) / hands;
  ++jobs_posted_;
  wake(work_posted_);
  work(0);
  await(work_done_, [this] { return unfinished_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::serve(int thread) {
  for (int64_t jobs_seen = 0; !stopping_;) {
    await(work_posted_, [&] { return jobs_posted_ != jobs_seen || stopping_; });
    jobs_seen = jobs_posted_;
    work(thread);
  }
}

void ThreadPool::work(int thread) {
  const int64_t hands = std::ssize(hands_);
  for (int64_t turn = 0; turn < hands; ++turn) {
    const int64_t owner = (thread + turn) % hands;
    Hand& hand = hands_[owner];
    // The job is read only after a claim, and run() cannot return, nor post another, while a claimed task is open.
    while (hand.unclaimed > 0) {
      const int64_t left = hand.unclaimed--;
      if (left <= 0) break;
      try {
        invoke_(body_, owner + (hand.size - left) * hands, thread);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        error_ = std::current_exception();
      }
      if (--unfinished_ == 0) wake(work_done_);
    }
  }
}

void ThreadPool::wake(std::condition_variable& signal) {
  const std::scoped_lock lock(mutex_);
  signal.notify_all();
}

template <class Condition>
void ThreadPool::await(std::condition_variable& signal, Condition holds) {
  // Waking from sleep takes longer than most gaps within a step. Yielding keeps the wait cheap for a busy machine.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (std::chrono::steady_clock::now() < deadline) {
    if (holds()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  signal.wait(lock, holds);
}

}  // namespace fluxgrad
