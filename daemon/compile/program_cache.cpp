#include "daemon/compile/program_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>

#include "daemon/compile/disk_cache.hpp"
#include "daemon/compile/memory_cache.hpp"
#include "proto/fail.hpp"

namespace lull::daemon {
namespace {

using SharedBinary = std::shared_ptr<const Binary>;

// Raise the number whenever lull would make another `Binary` of the same source.
constexpr std::string_view revision = LULL_VERSION " 4";

// Covers what the client sent, and so none of the headers.
Hash hash_of(const Source& source) {
  Hash hash;
  hash.add(std::to_string(int(source.language)))
      .add(source.text)
      .add(source.name)
      .add(source.directory.native());
  for (const std::string& option : source.options) hash.add(option);
  return hash;
}

}  // namespace

class ProgramCache::State {
 public:
  State(const Compiler& compiler, std::filesystem::path folder, CacheLimits limits)
      : compiler_(compiler), memory_(limits.memory_bytes), disk_(std::move(folder), limits.disk_bytes) {}

  SharedBinary get(const Source& source) {
    const Hash request = hash_of(source);
    const std::shared_ptr<const Remembered> last = memory_.find(request);
    if (last && last->is_surely_current()) return last->binary;

    Snapshot snapshot = take_snapshot(source);
    if (!snapshot.complete) return std::make_shared<const Binary>(compile(snapshot));
    // Judged before compiling, which takes long enough for any stamp to grow old.
    const bool stamps_can_be_trusted = std::ranges::none_of(
        snapshot.watched, [](const WatchedFile& file) { return file.stamp.is_too_recent_to_trust(); });
    SharedBinary binary =
        last && last->fingerprint == snapshot.fingerprint ? last->binary : obtain_once(snapshot);
    memory_.store(request,
                  {binary, snapshot.fingerprint, std::move(snapshot.watched), stamps_can_be_trusted});
    return binary;
  }

 private:
  // The clients of a group tend to ask for the same program at the same moment.
  SharedBinary obtain_once(const Snapshot& snapshot) {
    std::packaged_task<SharedBinary()> task([&] { return obtain(snapshot); });
    std::unique_lock lock(mutex_);
    const auto [entry, is_first] = under_way_.try_emplace(snapshot.fingerprint, task.get_future());
    const std::shared_future<SharedBinary> result = entry->second;
    lock.unlock();
    if (is_first) {
      task();
      const std::lock_guard finished(mutex_);
      under_way_.erase(entry);
    }
    return result.get();
  }

  SharedBinary obtain(const Snapshot& snapshot) {
    const Hash key = Hash(snapshot.fingerprint).add(revision).add(compiler_.identity(snapshot.language));
    std::optional<Binary> binary = disk_.find(key);
    if (!binary) {
      binary = compile(snapshot);
      disk_.store(key, *binary);
    }
    return std::make_shared<const Binary>(std::move(*binary));
  }

  Binary compile(const Snapshot& snapshot) const {
    Binary binary = compiler_.compile(snapshot);
    if (binary.kernels.empty())
      fail(ErrorCode::compile_failed, "{} has no kernels: {}", snapshot.name,
           snapshot.language == Language::opencl ? "mark a function `kernel`"
           : snapshot.language == Language::cuda ? "mark a function `__global__`, or instantiate its template"
                                                 : "it has no `.entry` function");
    // Drivers list kernels in orders of their own.
    std::ranges::stable_sort(binary.kernels, {}, &Signature::name);
    return binary;
  }

  const Compiler& compiler_;
  MemoryCache memory_;
  DiskCache disk_;
  std::mutex mutex_;
  std::map<Hash, std::shared_future<SharedBinary>> under_way_;
};

ProgramCache::ProgramCache(const Compiler& compiler, std::filesystem::path folder, CacheLimits limits)
    : state_(std::make_unique<State>(compiler, std::move(folder), limits)) {}

ProgramCache::~ProgramCache() = default;

SharedBinary ProgramCache::get(const Source& source) { return state_->get(source); }

std::filesystem::path default_cache_folder() {
  const auto absolute = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::string(value && value[0] == '/' ? value : "");
  };
  if (const std::string list = absolute("CACHE_DIRECTORY"); !list.empty())
    return list.substr(0, list.find(':'));
  if (const std::filesystem::path caches = absolute("XDG_CACHE_HOME"); !caches.empty())
    return caches / "lull";
  if (const std::filesystem::path home = absolute("HOME"); !home.empty()) return home / ".cache/lull";
  return {};
}

}  // namespace lull::daemon
