// The input is an entry of the cache without its checksum, as clients also bring to a new worker.
#include "daemon/compile/disk_cache.hpp"

#include "daemon/compile/stored_binary.hpp"
#include "proto/launch_record.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/scratch.hpp"

namespace lull::fuzz {
namespace {

using namespace daemon;
using Kind = Parameter::Kind;

// Each parameter is offered each kind of argument.
void call(const Signature& signature) {
  const KernelLayout kernel(ProgramId(1), 0, signature, {true, 8, {8, 8, 8}, {8, 8, 8}, {}, 0, 64});
  LaunchBuilder launch(kernel, over(1), signature.parameters.size());
  const std::array<std::int64_t, 16> lanes{1};
  for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& wanted = signature.parameters[index];
    const std::size_t count = std::min<std::size_t>(wanted.type.lanes, lanes.size());
    if (wanted.kind == Kind::pointer)
      launch.set_array(index, type_of<std::byte>, 0, 64);
    else if (wanted.kind == Kind::local)
      launch.set_local(index, 1);
    else
      launch.set_value(index, Type::number(Scalar::signed_integer, 8, count), lanes.data());
  }
}

void decode(std::string_view input) {
  static const test::Scratch folder;
  const DiskCache cache(folder.path(), 1 << 20);
  const std::string name = Hash().hex() + ".program";
  const auto find = [&](const std::string& content) {
    std::filesystem::remove(folder.path() / name);
    folder.write(name, content);
    return cache.find({});
  };
  find(std::string(input));
  const std::optional<Binary> binary = find(Hash().add(input).hex().append(input));
  if (!binary) fail(ErrorCode::invalid_argument, "it is a miss");
  for (const Signature& kernel : binary->kernels) call(kernel);
}

Inputs seeds() {
  const Signature kernel{"k",
                         "_Z1k",
                         {{"a", "float", Kind::value, type_of<float>},
                          {"b", "int3", Kind::value, {Scalar::signed_integer, 4, 3, 16}},
                          {"c", "const int*", Kind::pointer, type_of<int>, true},
                          {"d", "", Kind::value_or_pointer, Type::number(Scalar::untyped, 8)},
                          {"e", "", Kind::local}}};
  return {to_bytes({.image = "image", .ptx = "ptx", .kernels = {kernel}, .log = "log"})};
}

Inputs findings() {
  Inputs all;
  for (const Parameter& parameter :
       {Parameter{.kind = Kind(64)},
        {.type = {Scalar(9), 4, 1, 4}},
        {.type = {Scalar::floating, 8, 16, 4}},
        {.kind = Kind::value_or_pointer, .type = Type::number(Scalar::integer, 8, 16)}})
    all.push_back(to_bytes({.kernels = {{"k", "k", {parameter}}}}));
  return all;
}

const Target target("disk_cache", decode, seeds, findings);

}  // namespace
}  // namespace lull::fuzz
