#include "client/cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "proto/text.hpp"

namespace lull::cli {

void print_table(Table table) {
  std::vector<std::size_t> widths(table.front().size());
  for (auto& row : table)
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = row[column].empty() ? "-" : printable(row[column]);
      widths[column] = std::max(widths[column], row[column].size());
    }
  for (const auto& row : table) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column)
      fmt::print("{:{}}  ", row[column], widths[column]);
    fmt::print("{}\n", row.back());
  }
}

}  // namespace lull::cli
