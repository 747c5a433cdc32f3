#include "client/src/access.hpp"
#include "client/src/queue_state.hpp"
#include "proto/files.hpp"

namespace lull {

using detail::Access;

namespace {

Program load(const std::shared_ptr<detail::Core>& core, std::string text, const std::string& name,
             const CompileOptions& options) {
  std::error_code gone;
  const Language language = language_of(options.language, name, text);
  const Source source{std::move(text), language, name, std::filesystem::current_path(gone), options.options};
  return Access::program(std::make_shared<detail::LoadedProgram>(core, source));
}

Memory zeroed(const std::shared_ptr<detail::Core>& core, detail::Session* home, Type element,
              std::size_t count) {
  std::size_t bytes = 0;
  if (element.size == 0) fail(ErrorCode::invalid_argument, "an array's elements need a size");
  if (__builtin_mul_overflow(count, element.size, &bytes))
    fail(ErrorCode::out_of_memory, "out of memory: {} elements of {} wanted", count, to_string(element));
  auto allocation = std::make_shared<detail::Allocation>(core, home, bytes);
  allocation->zero();
  return Access::memory(std::move(allocation), element, count);
}

}  // namespace

Client connect(const ConnectOptions& options) { return Access::client(detail::Core::connect(options)); }

Program Client::compile_file(const std::filesystem::path& file, const CompileOptions& options) const {
  return load(core_, read_file(file, max_source_bytes), file, options);
}

Program Client::compile(std::string_view source, const CompileOptions& options) const {
  return load(core_, std::string(source), options.name, options);
}

Memory Client::buffer(Type element, std::size_t count) const {
  return zeroed(core_, &core_->session_for(Language::detect), element, count);
}

Memory Client::host_array(Type element, std::size_t count) const {
  return zeroed(core_, nullptr, element, count);
}

Queue Client::queue(const QueueOptions& options) const {
  return Access::queue(std::make_shared<detail::QueueState>(core_, options, true));
}

int Client::fd() const { return core_->fd(); }

void Client::poll() const { core_->poll(); }

const Devices& Client::devices() const { return core_->devices(); }

}  // namespace lull
