#include "client/src/arguments.hpp"

namespace lull::detail {
namespace {

// An array of numbers can stand for a vector, and one of bytes or structs for a struct.
Type as_value(const Argument& array) {
  const std::size_t count = array.type.size ? array.bytes / array.type.size : 0;
  const bool is_bytes = array.type.width == 1 && count > 16;
  if (array.type.lanes != 1 || is_bytes) return Type::bytes(std::min<std::size_t>(array.bytes, UINT32_MAX));
  return Type::number(array.type.scalar, array.type.width, std::min<std::size_t>(count, UINT8_MAX));
}

}  // namespace

void set_arguments(const LoadedKernel& kernel, std::span<const Argument> arguments, LaunchBuilder& launch,
                   Few<ArrayArgument>& arrays, Few<std::size_t>* ordinary) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    const Parameter& parameter = kernel.layout.signature.parameters[index];
    switch (argument.kind) {
      case Argument::Kind::value:
        launch.set_value(index, argument.type, argument.data);
        break;
      case Argument::Kind::local:
        launch.set_local(index, argument.bytes);
        break;
      case Argument::Kind::null:
        launch.set_array(index, parameter.type, 0, 0);
        break;
      case Argument::Kind::memory: {
        const Memory& memory = *static_cast<const Memory*>(argument.data);
        const Span span = Access::span(memory);
        if (!span.allocation) launch.refuse(index, "the buffer was never allocated");
        if (span.allocation->core.get() != &kernel.session.core())
          launch.refuse(index, "the memory belongs to another client");
        launch.set_array(index, memory.element(), span.offset, span.bytes);
        if (span.bytes) arrays.emplace_back(index, span, !parameter.read_only);
        break;
      }
      case Argument::Kind::ordinary:
        if (parameter.kind == Parameter::Kind::value && parameter.type.lanes != 1) {
          launch.set_value(index, as_value(argument), argument.data);
          break;
        }
        launch.set_array(index, argument.type, 0, argument.bytes);
        if (!ordinary)
          launch.refuse(
              index,
              "`submit` takes buffers and host arrays; for ordinary memory, call the kernel, which waits");
        if (argument.bytes) ordinary->push_back(index);
        break;
    }
  }
}

}  // namespace lull::detail
