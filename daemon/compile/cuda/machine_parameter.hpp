#pragma once

#include <lull/signature.hpp>

namespace lull::daemon::cuda {

// A parameter of which PTX or a cubin gives no more than this.
inline Parameter machine_parameter(Scalar scalar, std::size_t size) {
  const bool is_number = scalar != Scalar::opaque && (size == 1 || size == 2 || size == 4 || size == 8);
  const bool may_be_pointer = is_number && size == sizeof(void*) && scalar != Scalar::floating;
  const Type type = is_number ? Type::number(scalar, size) : Type::bytes(size);
  return {.type_name = to_string(type),
          .kind = may_be_pointer ? Parameter::Kind::value_or_pointer : Parameter::Kind::value,
          .type = type};
}

}  // namespace lull::daemon::cuda
