#include "client/opencl/background.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "client/opencl/entry.hpp"
#include "client/opencl/per_process.hpp"
#include "client/src/quiet_thread.hpp"

namespace lull::icd {
namespace {

// Never destroyed: its threads run until the process is gone.
template <class T>
T& the() {
  static auto& instance = *new PerProcess<T>;
  return instance.get();
}

// What the task holds is dropped here too, outside any lock.
void run(Task&& task) {
  try {
    std::exchange(task, nullptr)();
  } catch (const std::exception&) {
    report_failure("a background task", nullptr);
  }
}

class Helpers {
 public:
  void add(Task task) {
    const std::scoped_lock lock(mutex_);
    if (idle_ <= tasks_.size()) {
      detail::quiet_thread([this] { serve(); }).detach();
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    has_tasks_.notify_one();
  }

 private:
  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      has_tasks_.wait(lock, [&] { return !tasks_.empty(); });
      --idle_;
      Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      run(std::move(task));
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_tasks_;
  std::deque<Task> tasks_;
  std::size_t idle_ = 0;
};

class Notifier {
 public:
  void add(Turn turn, Task task) {
    {
      const std::scoped_lock lock(mutex_);
      if (!has_thread_) detail::quiet_thread([this] { serve(); }).detach();
      has_thread_ = true;
      arrived_.push_back({std::move(turn), std::move(task)});
    }
    watcher_.wake();
  }

 private:
  struct Order {
    Turn turn;
    Task task;
  };
  using Line = std::multimap<std::uint64_t, Order>;

  [[noreturn]] void serve() {
    for (;;) {
      take_arrivals();
      std::vector<remote::Job> oldest;
      for (auto& [queue, line] : lines_) {
        while (!line.empty() && line.begin()->second.turn.job.status() <= CL_COMPLETE)
          run(std::move(line.extract(line.begin()).mapped().task));
        if (!line.empty()) oldest.push_back(line.begin()->second.turn.job);
      }
      std::erase_if(lines_, [](const auto& entry) { return entry.second.empty(); });
      watcher_.sleep(oldest);
    }
  }

  void take_arrivals() {
    const std::scoped_lock lock(mutex_);
    for (Order& order : arrived_) {
      const std::uint64_t number = order.turn.number;
      Line& line = lines_[order.turn.queue];
      line.emplace(number, std::move(order));
    }
    arrived_.clear();
  }

  std::mutex mutex_;
  bool has_thread_ = false;
  std::vector<Order> arrived_;

  remote::Watcher watcher_;
  std::map<const void*, Line> lines_;  // the thread's own
};

std::atomic<std::uint64_t> turns = 0;

}  // namespace

Turn::Turn(const void* queue, remote::Job job)
    : queue(queue), number(turns.fetch_add(1, std::memory_order_relaxed)), job(std::move(job)) {}

Turn end_of(remote::Queue& stream) noexcept {
  try {
    return {&stream, stream.mark()};
  } catch (const std::exception&) {
    return {};
  }
}

void run_in_background(Task task) { the<Helpers>().add(std::move(task)); }

void run_when_ended(Turn turn, Task task) { the<Notifier>().add(std::move(turn), std::move(task)); }

}  // namespace lull::icd
