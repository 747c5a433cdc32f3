#include <cstdio>
#include <lull/lull.hpp>

int main(int /*count*/, char** words) try {
  const std::vector<float> x{1, 2, 3};
  std::vector<float> y{10, 20, 30};
  const auto saxpy = lull::connect().compile_file(words[1]).kernel("saxpy");
  saxpy(lull::over(x.size()), 2.0F, x, y, int(x.size()));
  std::printf("%g %g %g\n", y[0], y[1], y[2]);
} catch (const lull::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
