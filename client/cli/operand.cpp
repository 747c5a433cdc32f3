#include "client/cli/operand.hpp"

#include "client/cli/npy.hpp"
#include "client/cli/numbers.hpp"
#include "proto/fail.hpp"

namespace lull::cli {
namespace {

[[noreturn]] void refuse(const Operand& operand, std::string_view reason) {
  fail(ErrorCode::invalid_argument, "{}: {}", operand.text, reason);
}

// Removes the last field and its colon. A file's name comes first, so it may hold colons of its own.
std::string_view take_last_field(std::string_view& fields) {
  const std::size_t colon = fields.rfind(':');
  if (colon == fields.npos) return {};
  const std::string_view field = fields.substr(colon + 1);
  fields = fields.substr(0, colon);
  return field;
}

void parse_in(Operand& operand, std::string_view file) {
  if (file.empty()) refuse(operand, "write it as in:FILE");
  operand.kind = Operand::Kind::in;
  operand.input = file;
}

void parse_out(Operand& operand, std::string_view fields) {
  std::string_view shape = take_last_field(fields);
  operand.element = type_with_numpy_name(shape);
  if (operand.element) shape = take_last_field(fields);
  if (fields.empty() || shape.empty())
    refuse(operand, "write it as out:FILE:SHAPE, such as out:y.npy:480x640");
  operand.kind = Operand::Kind::out;
  operand.output = fields;
  operand.shape = parse_counts(shape, 'x', operand.text);
}

// Of several colons, the one that follows the name of an existing file divides FILE from RESULT.
void parse_inout(Operand& operand, std::string_view files) {
  std::vector<std::size_t> colons;
  for (std::size_t at = 1; at + 1 < files.size(); ++at)
    if (files[at] == ':') colons.push_back(at);
  if (colons.empty()) refuse(operand, "write it as inout:FILE:RESULT");
  if (colons.size() > 1)
    std::erase_if(colons, [&](std::size_t colon) {
      std::error_code ignored;
      return !std::filesystem::exists(files.substr(0, colon), ignored);
    });
  if (colons.empty()) refuse(operand, "no part before a colon names a file that exists");
  if (colons.size() > 1)
    refuse(operand, fmt::format("FILE could be '{}' or '{}'; rename one of them", files.substr(0, colons[0]),
                                files.substr(0, colons[1])));
  operand.kind = Operand::Kind::inout;
  operand.input = files.substr(0, colons.front());
  operand.output = files.substr(colons.front() + 1);
}

}  // namespace

Operand parse_operand(std::string_view text) {
  Operand operand{.text = std::string(text)};
  const std::string_view prefix = text.substr(0, text.find(':') + 1);
  const std::string_view rest = text.substr(prefix.size());
  if (prefix == "in:") parse_in(operand, rest);
  if (prefix == "out:") parse_out(operand, rest);
  if (prefix == "inout:") parse_inout(operand, rest);
  if (prefix == "local:") {
    operand.kind = Operand::Kind::local;
    operand.local_bytes = parse_count(rest, text);
  }
  return operand;
}

}  // namespace lull::cli
