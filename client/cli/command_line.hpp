#pragma once

namespace lull::cli {

// Does what main's arguments say. Wrong usage throws `invalid_argument`.
void obey(int count, char** words);

}  // namespace lull::cli
