#include "client/src/core.hpp"

#include <pthread.h>
#include <sys/eventfd.h>

#include <cstdlib>

#include "proto/fail.hpp"
#include "proto/source.hpp"
#include "proto/terms.hpp"
#include "proto/text.hpp"
#include "proto/units.hpp"

namespace lull::detail {
namespace {

// Small, since pinning takes about 0.5 ms for each MiB and a program's first job waits for it.
constexpr std::uint64_t smallest_host_slab = 64 << 10;

std::string option_or_variable(const std::string& option, const char* variable) {
  const char* value = std::getenv(variable);
  return option.empty() && value ? value : option;
}

Duration time_from(const std::optional<Duration>& option, const char* variable, Duration usual) {
  if (option && *option < 0s) fail(ErrorCode::invalid_argument, "a time to wait cannot be negative");
  const std::string text = option_or_variable("", variable);
  return option ? *option : text.empty() ? usual : parse_duration(text, variable);
}

}  // namespace

wire::Hello hello_for(const ConnectOptions& options) {
  wire::Hello hello;
  hello.set_name(options.name.empty() ? program_invocation_short_name : options.name);
  hello.set_device(option_or_variable(options.device, "LULL_DEVICE"));
  hello.set_group(option_or_variable(options.group, "LULL_GROUP"));
  hello.set_units(options.units ? *options.units
                                : parse_units(option_or_variable("", "LULL_UNITS"), "LULL_UNITS"));
  *hello.mutable_terms() = to_wire(
      overlaid(terms_from_variables(), {options.priority, options.limit, options.max_temp, options.delay}));
  static std::atomic<std::uint64_t> serials = 0;
  hello.set_serial(++serials);
  return hello;
}

std::shared_ptr<Core> Core::connect(const ConnectOptions& options, const DriverOptions& driver) {
  [[maybe_unused]] static const int once = ::pthread_atfork(nullptr, nullptr, [] { ++forks_; });
  return {new Core(options, driver), [](Core* core) {
            if (!core->is_inherited()) delete core;
          }};
}

Core::Core(const ConnectOptions& options, const DriverOptions& driver)
    : on_progress_(driver.on_progress),
      timeout_(time_from(options.timeout, "LULL_TIMEOUT", 0s)),
      reconnect_(time_from(options.reconnect, "LULL_RECONNECT", 30s)),
      host_pool_(smallest_host_slab, [this](Slab& slab) { release(slab); }) {
  if (const std::string wait = option_or_variable("", "LULL_WAIT"); options.wait || !wait.empty())
    wait_ = options.wait ? *options.wait : parse_wait(wait);
  wire::Hello hello = hello_for(options);
  hello.set_partition(driver.partition);
  unattached_ = std::make_unique<DaemonLink>(std::move(hello), true);
  route_ = unattached_->route();
  devices_ = unattached_->devices();
  most_host_bytes_ = unattached_->most_host_bytes();
}

Core::~Core() {
  // Every lane has ended then, so nothing is held any more when the pools go.
  for (const auto& session : sessions_) session->close();
  let_go();
}

void Core::refuse_child() {
  fail(ErrorCode::invalid_argument,
       "this handle was made before a fork; call lull::connect() again in the child");
}

Session& Core::session_for(Language language) {
  throw_if_inherited();
  const auto existing = [&]() -> Session* {
    const Lock lock(mutex_);
    if (language == Language::detect && latest_ && !latest_->link().is_lost()) return latest_;
    for (const auto& session : sessions_)
      if (!session->link().is_lost() &&
          (language == Language::detect || session->device().id.starts_with(back_end_of(language))))
        return latest_ = session.get();
    return nullptr;
  };
  if (Session* session = existing()) return *session;

  const std::scoped_lock attaching(attaching_);
  if (Session* session = existing()) return *session;
  auto daemon = unattached_ ? std::move(unattached_) : std::make_unique<DaemonLink>(route_);
  auto session = std::make_unique<Session>(*this, std::move(daemon), wire::Language(language));
  const Lock lock(mutex_);
  return *(latest_ = sessions_.emplace_back(std::move(session)).get());
}

std::shared_ptr<Block> Core::allocate(Session* session, std::uint64_t bytes) {
  throw_if_inherited();
  Session* const device_session = session && !session->uses_host_memory() ? session : nullptr;
  SlabPool& pool = device_session ? session->device_pool() : host_pool_;
  if (const std::uint64_t limit = session ? session->largest_region() : most_host_bytes_; bytes > limit)
    fail(ErrorCode::out_of_memory, "out of memory: {} wanted, and the most in one piece is {} on {}",
         format_bytes(bytes), format_bytes(limit), session ? session->device().name : "this host");

  Lock lock(mutex_);
  let_go();
  for (bool is_last_try = false;;) {
    if (auto block = pool.take(bytes)) {
      damage_.clear(block->place(0, block->size));
      return block;
    }
    const std::uint64_t size = is_last_try ? pool.block_size_for(bytes) : pool.slab_size_for(bytes);
    lock.unlock();
    try {
      auto slab = new_slab(device_session, size);
      lock.lock();
      pool.add(std::move(slab));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || std::exchange(is_last_try, true)) throw;
      reclaim_everything(pool);
      lock.lock();
    }
  }
}

std::unique_ptr<Slab> Core::new_slab(Session* device_session, std::uint64_t bytes) {
  auto slab = std::make_unique<Slab>();
  slab->size = bytes;
  Lock lock(mutex_);
  if (!device_session) {
    if (host_pool_.total_bytes() + bytes > most_host_bytes_)
      fail(ErrorCode::out_of_memory,
           "out of host memory: {} wanted, with {} in use of the {} that a client may share; free some, or "
           "raise limits.pinned_mib in the daemon's settings",
           format_bytes(bytes), format_bytes(host_pool_.total_bytes()), format_bytes(most_host_bytes_));
    slab->host = SharedMemory::create("lull-host", bytes);
  }
  slab->id = new_region_id();
  if (!device_session) return slab;
  lock.unlock();

  wire::Request request;
  request.mutable_add_region()->set_region(std::uint32_t(slab->id));
  request.mutable_add_region()->set_device_bytes(bytes);
  try {
    device_session->link().call(std::move(request));
  } catch (const Error&) {
    // It may be that only its deed did not arrive.
    slab->known_to.push_back(device_session);
    lock.lock();
    release(*slab);
    throw;
  }
  slab->known_to.push_back(device_session);
  return slab;
}

void Core::reclaim_everything(SlabPool& pool) {
  Lock lock(mutex_);
  std::vector<Position> holding;
  std::vector<Session*> sessions;
  for (const auto& session : sessions_) {
    sessions.push_back(session.get());
    for (const auto& lane : session->lanes())
      if (lane->holds_anything() && !session->link().is_lost())
        holding.push_back({lane.get(), lane->last_sequence()});
  }
  lock.unlock();
  for (const Position& position : holding) position.lane->wait(position.sequence);
  lock.lock();
  let_go();
  pool.trim(0);
  lock.unlock();
  for (Session* session : sessions) session->link().wait_for_posted();
}

void Core::let_go() {
  for (const auto& session : sessions_)
    for (const auto& lane : session->lanes())
      if (lane->holds_anything()) lane->let_go();
}

void Core::release(Slab& slab) {
  wire::Request request;
  request.set_release_region(std::uint32_t(slab.id));
  for (Session* session : slab.known_to) session->link().post(request);
  damage_.clear({slab.id, 0, slab.size});
  region_ids_.give_back(std::uint32_t(slab.id));
}

void Core::add_damage(Damage&& more) {
  has_lost_a_worker_ = true;
  damage_.add(std::move(more));
}

int Core::fd() {
  throw_if_inherited();
  if (const Lock lock(mutex_); !progress_) {
    progress_ = Descriptor(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!progress_) fail_with_errno("make a descriptor");
    progress_fd_ = progress_.get();
    if (ask_for_progress()) signal_progress();
  }
  return progress_fd_;
}

void Core::poll() {
  eventfd_t ignored = 0;
  ::eventfd_read(fd(), &ignored);
  const Lock lock(mutex_);
  let_go();
  ask_for_progress();
}

bool Core::ask_for_progress() {
  bool has_any_ended = false;
  for (const auto& session : sessions_) {
    for (const auto& lane : session->lanes()) {
      if (!lane->is_visible) continue;
      lane->ask_for_progress();
      has_any_ended |= lane->has_ended(1);
    }
  }
  return has_any_ended;
}

void Core::signal_progress() const {
  if (on_progress_) on_progress_();
  if (reports_progress()) ::eventfd_write(progress_fd_, 1);
}

}  // namespace lull::detail
