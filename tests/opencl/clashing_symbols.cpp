// What a program with another version of protobuf, and an allocator of its own, would export.

#include <cstddef>
#include <cstdlib>
#include <new>
#include <string>

namespace google::protobuf {

class MessageLite {
 public:
  bool ParseFromArray(const void* data, int size);
  bool ParseFromString(const std::string& data);
  bool SerializeToArray(void* data, int size) const;
  bool AppendToString(std::string* output) const;
  std::string SerializeAsString() const;
};

bool MessageLite::ParseFromArray(const void* /*data*/, int /*size*/) { std::abort(); }
bool MessageLite::ParseFromString(const std::string& /*data*/) { std::abort(); }
bool MessageLite::SerializeToArray(void* /*data*/, int /*size*/) const { std::abort(); }
bool MessageLite::AppendToString(std::string* /*output*/) const { std::abort(); }
std::string MessageLite::SerializeAsString() const { std::abort(); }

}  // namespace google::protobuf

// `free` aborts if it is given one of these blocks, or what lies before one of `malloc`'s.
constexpr std::size_t header = alignof(std::max_align_t);

void* operator new(std::size_t bytes) {
  auto* const block = static_cast<char*>(std::calloc(1, header + bytes));
  if (!block) throw std::bad_alloc();
  return block + header;
}

void operator delete(void* memory) noexcept {
  if (memory) std::free(static_cast<char*>(memory) - header);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }
