#pragma once

#include <string>
#include <vector>

namespace lull::cli {

using Table = std::vector<std::vector<std::string>>;

// Lines up the columns, escapes each cell, and shows an empty one as "-". The first row is the heading.
void print_table(Table table);

}  // namespace lull::cli
