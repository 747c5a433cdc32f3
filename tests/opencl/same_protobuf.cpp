// As generated code does, this makes the linker move one of protobuf's variables into the program.

#include <google/protobuf/generated_message_util.h>

extern const std::string* const empty_string;
const std::string* const empty_string = &google::protobuf::internal::GetEmptyString();
