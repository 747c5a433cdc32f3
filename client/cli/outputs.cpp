#include "client/cli/outputs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "client/cli/draft_file.hpp"
#include "client/cli/npy.hpp"
#include "proto/fail.hpp"

namespace lull::cli {
namespace {

namespace fs = std::filesystem;

// While this lives, Ctrl-C and `kill` wait, so that they leave neither drafts nor half of the outputs.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  ~SignalsHeld() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

// Gives any failure of `step` this code, and the name that the user knows the file by.
template <class Step>
void writing(const fs::path& name, ErrorCode code, Step step) {
  try {
    step();
  } catch (const std::system_error& error) {
    fail(code, "cannot write {}: {}", name.string(), error.code().message());
  }
}

void write_all(int file, std::span<const std::byte> bytes) {
  while (!bytes.empty()) bytes = bytes.subspan(checked(::write(file, bytes.data(), bytes.size())));
}

void write_array(int file, FileFormat format, const Array& array) {
  const std::string header = format == FileFormat::npy ? npy_header_for(array.layout) : "";
  write_all(file, std::as_bytes(std::span(header)));
  write_all(file, array.bytes());
}

fs::path writable_target(const fs::path& name) {
  const fs::file_status status = fs::status(name);
  if (fs::is_directory(status)) throw std::system_error(EISDIR, std::generic_category());
  if (fs::exists(status)) checked(::access(name.c_str(), W_OK));
  if (fs::is_other(status)) return {};

  fs::path target = name;
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  target = fs::weakly_canonical(fs::absolute(target));
  const DraftFile trial(target);
  return target;
}

}  // namespace

void Outputs::add(const fs::path& name, Array array) {
  Output output{.name = name, .format = format_of(name), .array = std::move(array)};
  writing(name, ErrorCode::invalid_argument, [&] { output.target = writable_target(name); });
  if (!output.target.empty() && std::ranges::count(outputs_, output.target, &Output::target))
    fail(ErrorCode::invalid_argument, "cannot write {}: two arguments name it as their output",
         name.string());
  outputs_.push_back(std::move(output));
}

void Outputs::save() const {
  // A pipe can block for ever, so signals are not held for it.
  for (const Output& output : outputs_)
    if (output.target.empty())
      writing(output.name, ErrorCode::internal, [&] {
        const Descriptor stream(checked(::open(output.name.c_str(), O_WRONLY | O_CLOEXEC)));
        write_array(stream.get(), output.format, output.array);
      });

  const SignalsHeld held;
  std::list<DraftFile> drafts;
  for (const Output& output : outputs_)
    if (!output.target.empty())
      writing(output.name, ErrorCode::internal, [&] {
        DraftFile& draft = drafts.emplace_back(output.target);
        write_array(draft.descriptor(), output.format, output.array);
        draft.close();
      });
  for (DraftFile& draft : drafts) writing(draft.target(), ErrorCode::internal, [&] { draft.publish(); });
}

std::vector<std::string> Outputs::names() const {
  std::vector<std::string> names(outputs_.size());
  std::ranges::transform(outputs_, names.begin(), &Output::name);
  return names;
}

}  // namespace lull::cli
