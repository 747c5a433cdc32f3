#include "client/cli/npy_dictionary.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace lull::cli {
namespace {

// Each call skips white space, and returns whether it found what it was asked for.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool read(std::string& text) {
    const std::size_t end = take("'") ? rest_.find('\'') : take("\"") ? rest_.find('"') : rest_.npos;
    if (end == rest_.npos) return false;
    text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return true;
  }

  bool read(bool& truth) {
    truth = take("True");
    return truth || take("False");
  }

  bool read(Axes& sizes) {
    return take("(") && items_until(")", [&] { return read(sizes.emplace_back()); });
  }

  // Python allows a comma after the last item.
  template <class ReadItem>
  bool items_until(std::string_view closer, ReadItem read_item) {
    while (!take(closer)) {
      if (!read_item()) return false;
      if (!take(",")) return take(closer);
    }
    return true;
  }

 private:
  bool read(std::uint64_t& size) {
    skip_space();
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), size);
    rest_.remove_prefix(end - rest_.begin());
    take("L");  // as Python 2 wrote them
    return error == std::errc();
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
};

}  // namespace

std::optional<NpyDictionary> parse_npy_dictionary(std::string_view text) {
  Scanner scanner(text);
  NpyDictionary dictionary;
  std::set<std::string> keys;
  const auto read_entry = [&] {
    std::string key;
    if (!scanner.read(key) || !scanner.take(":") || !keys.insert(key).second) return false;
    if (key == "shape") return scanner.read(dictionary.shape);
    if (key == "fortran_order") return scanner.read(dictionary.fortran_order);
    if (key != "descr") return false;
    dictionary.is_structured = scanner.take("[");
    return !dictionary.is_structured && scanner.read(dictionary.descr);
  };
  const bool is_whole = scanner.take("{") && scanner.items_until("}", read_entry) && keys.size() == 3;
  return is_whole || dictionary.is_structured ? std::optional(dictionary) : std::nullopt;
}

}  // namespace lull::cli
