#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace fluxgrad {

// Fork and join for one caller at a time, who works too. Tasks are dealt out in turn, so that a task of a repeated job
// finds its data in the same core's cache. A thread that has none left takes others', so a core that another program
// holds delays one task at most.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // The cores that this process may run on.
  static int available_cores();

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  // Calls body(task, thread) for each task below `count`, and then rethrows an exception if one threw.
  template <class Body>
  void run(int64_t count, const Body& body) {
    run(count, &body,
        [](const void* erased, int64_t task, int thread) { (*static_cast<const Body*>(erased))(task, thread); });
  }

 private:
  using Invoker = void (*)(const void* body, int64_t task, int thread);

  // A thread's tasks, on a cache line of its own.
  struct alignas(64) Hand {
    std::atomic<int64_t> unclaimed = 0;
    int64_t size = 0;
  };

  void run(int64_t count, const void* body, Invoker invoke);
  void serve(int thread);
  void work(int thread);
  void wake(std::condition_variable& signal);
  template <class Condition>
  void await(std::condition_variable& signal, Condition holds);

  const void* body_ = nullptr;
  Invoker invoke_ = nullptr;
  std::vector<Hand> hands_;
  std::atomic<int64_t> jobs_posted_ = 0, unfinished_ = 0;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr error_;
  std::mutex mutex_;
  std::condition_variable work_posted_, work_done_;
  std::vector<std::thread> helpers_;
};

// As ThreadPool::run, but on the caller's thread if the pool is null.
template <class Body>
void run_tasks(ThreadPool* pool, int64_t count, const Body& body) {
  if (pool) return pool->run(count, body);
  for (int64_t task = 0; task < count; ++task) body(task, 0);
}

// Calls body(i) for each i below `count`, in runs that are long enough to be worth a task.
template <class Body>
void for_each_index(ThreadPool* pool, int64_t count, const Body& body) {
  constexpr int64_t kRun = 16;
  const auto run = [&](int64_t task, int /*thread*/) {
    for (int64_t i = task * kRun; i < std::min(count, (task + 1) * kRun); ++i) body(i);
  };
  run_tasks(pool, (count + kRun - 1) / kRun, run);
}

}  // namespace fluxgrad
