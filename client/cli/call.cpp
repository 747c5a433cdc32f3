#include "client/cli/call.hpp"

#include "client/cli/array_reader.hpp"
#include "client/cli/npy.hpp"
#include "proto/fail.hpp"

namespace lull::cli {

Call::Call(Client client, const Signature& signature, std::span<const Operand> operands)
    : client_(std::move(client)) {
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Parameter& parameter = signature.parameters.at(index);
    try {
      arguments_.push_back(bind(operands[index], parameter));
    } catch (const Error& error) {
      fail(error.code(), "argument {} of '{}' ({}{}{}): {}", index + 1, signature.name, parameter.type_name,
           parameter.name.empty() ? "" : " ", parameter.name, error.what());
    }
  }
}

Argument Call::bind(const Operand& operand, const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::value && parameter.type.scalar == Scalar::opaque)
    return bind_struct(operand, parameter);
  if (operand.kind == Operand::Kind::number)
    return values_.emplace_back(operand.text, parameter.type.scalar).argument();
  if (operand.kind == Operand::Kind::local) return local(operand.local_bytes);
  return bind_array(operand, operand.kind == Operand::Kind::out
                                 ? zeroed_array(operand, parameter)
                                 : read_array(client_, operand.input, parameter));
}

// The types of a struct's fields are unknown, so typed numbers could only be packed by guessing.
Argument Call::bind_struct(const Operand& operand, const Parameter& parameter) {
  if (operand.kind == Operand::Kind::in) {
    const auto bytes = structs_.emplace_back(read_array(client_, operand.input, parameter)).bytes();
    if (bytes.size() == parameter.type.size)
      return {Argument::Kind::value, parameter.type, bytes.data(), bytes.size()};
  }
  fail(ErrorCode::invalid_argument, "it takes a struct as in:FILE with exactly {} bytes of data, not {}",
       parameter.type.size, operand.text);
}

Argument Call::bind_array(const Operand& operand, const Array& array) {
  const bool is_output = !operand.output.empty();
  if (is_output) outputs_.add(operand.output, array);
  arrays_.push_back({array.memory, array.memory, is_output});
  return arrays_.back().for_kernel;
}

Array Call::zeroed_array(const Operand& operand, const Parameter& parameter) const {
  const bool is_typed = parameter.kind != Parameter::Kind::value_or_pointer && parameter.type.size;
  if (!operand.element && !is_typed)
    fail(ErrorCode::invalid_argument,
         "the program does not tell the type of its elements; add it, as in {}:float32", operand.text);
  const Type element = operand.element.value_or(parameter.type);
  const auto bytes = size_in_bytes({element, operand.shape});
  if (!bytes) fail(ErrorCode::invalid_argument, "the shape of {} is absurdly large", operand.text);
  return {operand.element ? Layout{element, operand.shape} : in_numpy_terms(element, operand.shape),
          client_.host_array(element, *bytes / element.size)};
}

void Call::move_to_device(const Queue& queue) {
  for (ArrayArgument& array : arrays_) {
    array.for_kernel = client_.buffer(array.on_host.element(), array.on_host.size());
    queue.copy(array.on_host, array.for_kernel);
  }
}

void Call::fetch_outputs(const Queue& queue) const {
  for (const ArrayArgument& array : arrays_)
    if (array.is_output && !array.for_kernel.host_address()) queue.copy(array.for_kernel, array.on_host);
}

}  // namespace lull::cli
