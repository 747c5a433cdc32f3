// The words of `lull`, one on each line. The verbs here read their arguments and do nothing.
#include "client/cli/command_line.hpp"

#include <lull/options.hpp>

#include "client/cli/numbers.hpp"
#include "client/cli/operand.hpp"
#include "client/cli/verbs.hpp"
#include "proto/conversion.hpp"
#include "tests/fuzz/target.hpp"

namespace lull::cli {
namespace {

struct BecameAnotherProgram {};

void read_to_the_end(char** words) {
  for (; *words; ++words)
    fuzz::require(std::string_view(*words).find('\n') == std::string::npos, "it is a word");
}

void convert(const std::string& text) {
  for (const Type wanted : {type_of<bool>, type_of<signed char>, type_of<unsigned long>, type_of<float>,
                            Type::number(Scalar::floating, 2), Type::number(Scalar::untyped, 4),
                            Type::number(Scalar::integer, 4, 3)}) {
    const Value value(text, wanted.scalar);
    std::vector<std::byte> slot(wanted.size);
    convert_value(value.argument().type, value.argument().data, wanted, slot.data());
  }
}

}  // namespace

void run(const RunOptions& options, Format /*format*/) {
  if (options.wait) parse_wait(*options.wait);
  parse_count(options.repeat, "--repeat");
  parse_counts(options.over.value_or("1"), ',', "--over");
  for (const std::string& text : options.arguments) {
    const Operand operand = parse_operand(text);
    if (operand.kind == Operand::Kind::number) convert(text);
    size_in_bytes({operand.element.value_or(type_of<int>), operand.shape});
  }
}

void inspect(const RunOptions& /*options*/, Format /*format*/) {}
void status(Format /*format*/) {}
void devices(Format /*format*/) {}
void set(const std::string& /*target*/, const RuleChange& /*change*/) {}
void cancel(const std::string& /*target*/) {}
void stop() {}
void enable(const UnitOptions& /*unit*/, const ClientOptions& /*options*/) {}
void disable(const UnitOptions& /*unit*/) {}

void exec(const ClientOptions& /*options*/, char** program) { bench(program); }

void bench(char** arguments) {
  read_to_the_end(arguments);
  throw BecameAnotherProgram();
}

}  // namespace lull::cli

namespace lull::fuzz {
namespace {

void decode(std::string_view input) try {
  Inputs words = split("lull\n" + std::string(input), '\n');
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  cli::obey(int(words.size()), pointers.data());
} catch (const cli::BecameAnotherProgram&) {
}

Inputs seeds() {
  return {
      "run\nk.cl\n--over=4,2\n-DX=1\n2.5e3\n-3\n0x10\n-inf\n1,2,3\nin:x.npy\nout:y:4x2:uint8\nlocal:64",
      "run\nk.cu\n--grid\n2\n--block\n8\n--wait=spin\n--repeat=2\n--json\ninout:x:y\n18446744073709551615",
      "exec\n--group\ng\n--device=cpu\n--\nprogram\n-x", "enable\nunit\n--user", "status\n--json"};
}

const Target target("command_line", decode, seeds);

}  // namespace
}  // namespace lull::fuzz
