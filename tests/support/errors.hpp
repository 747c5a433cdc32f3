#pragma once

#include <gmock/gmock.h>

#include <lull/error.hpp>

namespace lull::test {

// Matches a callable that throws a lull::Error with this code and all these parts in its message.
template <class... Parts>
auto fails_with(ErrorCode code, const Parts&... parts) {
  using testing::Property;
  return testing::Throws<Error>(
      testing::AllOf(Property(&Error::code, code), Property(&Error::what, testing::HasSubstr(parts))...));
}

}  // namespace lull::test
