// The size that lull settles on, beside the best that a search finds.
#include <functional>

#include "client/bench/rows/rows.hpp"
#include "client/bench/sides.hpp"

namespace lull::bench {
namespace {

constexpr std::array names{"saxpy", "blur",      "histogram", "reduction", "matmul", "nbody",
                           "scale", "transpose", "escape",    "gather",    "stencil"};
constexpr std::size_t samples = 6;

constexpr std::string_view new_kernels = R"(#include "portable.h"
#define PLANE(name) KERNEL void name(GLOBAL const float* in, GLOBAL float* out, int side)
#define XY const int x = get_global_id(0), y = get_global_id(1)
PLANE(scale) { out[get_global_id(0)] = 3 * in[get_global_id(0)]; }
PLANE(transpose) { XY; out[x * side + y] = in[y * side + x]; }
PLANE(escape) {
  XY;
  float a = 0, b = 0;
  int turn = 0;
  for (; turn < 16 && a * a + b * b < 4; ++turn) {
    const float next = a * a - b * b + 3.0f * x / side - 2;
    b = 2 * a * b + 2.0f * y / side - 1;
    a = next;
  }
  out[y * side + x] = turn;
}
PLANE(gather) { const uint i = get_global_id(0); out[i] = in[i * 2654435761u & (side * side - 1)]; }
PLANE(stencil) {
  XY;
  const int i = y * side + x;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1) out[i] = in[i - 1] + in[i + 1] + in[i - side] + in[i + side];
})";

struct Work {
  Shape shape;
  std::function<Job(const Shape&)> submit;
};

struct Outcome {
  Seconds automatic, searched;
};

class Bench {
 public:
  explicit Bench(const LullSide& side) : side_(side) {
    std::vector<float> values(cells());
    for (std::size_t index = 0; index < values.size(); ++index)
      values[index] = float(index * 7919 % 1021) / 1021;
    in_.write(values);
  }

  Outcome measure(std::size_t index) const {
    const Kernel kernel = (index < samples ? sample(names[index]) : new_program_).kernel(names[index]);
    const Work work = work_for(kernel);
    const Shape best = search(work);
    if (kernel.inspect().why_not_tuned.empty()) settle(work);
    if (index >= samples)
      verify(result_of(work, work.shape) == result_of(work, best), "the tuned kernel's result");
    std::vector<Seconds> automatic, searched;
    for (int round = 0; round < 15; ++round) {
      automatic.push_back(time(work, work.shape));
      searched.push_back(time(work, best));
    }
    return {median(automatic), median(searched)};
  }

 private:
  static Seconds time(const Work& work, const Shape& shape) {
    return work.submit(shape).times().running.value();
  }
  static Seconds median(std::vector<Seconds> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  bool is_gpu() const { return side_.setup.chosen.is_gpu; }
  int side() const { return is_gpu() ? 4096 : 512; }
  std::size_t cells() const { return std::size_t(side()) * side(); }

  Program sample(const std::string& name) const {
    return side_.client.compile_file(
        installed_file(LULL_BIN_TO_KERNELS) / (name + (side_.setup.is_cuda() ? ".cu" : ".cl")),
        {.options = {"-DLULL_TUNE"}});
  }

  Work work_for(const Kernel& kernel) const {
    const auto with = [&](const Shape& shape, auto... arguments) {
      return Work{shape, [=, this](const Shape& each) { return queue_.submit(kernel, each, arguments...); }};
    };
    const std::string& name = kernel.signature().name;
    const Client& client = side_.client;
    const int few = side() / 4;
    if (name == "saxpy") return with(over(cells()), 0.5F, in_, out_, int(cells()));
    if (name == "blur") return with(over(side(), side()), in_, out_, side(), side());
    if (name == "histogram")
      return with(over(cells() / 64), client.buffer<unsigned char>(cells()),
                  client.buffer<unsigned long>(256), cells());
    if (name == "reduction") return with(over(cells() / 64), in_, out_, cells());
    if (name == "matmul") return with(over(few * few / 16), in_, in_, out_, few, few, few);
    if (name == "nbody") {
      const int count = is_gpu() ? 16384 : 512;
      const auto bodies = [&] { return client.buffer<std::array<float, 4>>(count); };
      return with(over(count), bodies(), bodies(), bodies(), count, 0.01F, 0.1F);
    }
    return with(name == "scale" || name == "gather" ? over(cells()) : over(side(), side()), in_, out_,
                side());
  }

  Shape search(const Work& work) const {
    std::pair best(Seconds::max(), work.shape);
    for (std::uint64_t threads = 64; threads <= 4096; threads *= is_gpu() ? 2 : 4) {
      const std::uint64_t row = work.shape.dimensions == 1 ? threads : std::min(threads, work.shape.items[0]);
      for (std::uint64_t x = row; x == row || (work.shape.dimensions == 2 && is_gpu() && x >= 8); x /= 2) {
        const Shape shape = work.shape.in_blocks_of(x == threads ? Extent(x) : Extent(x, threads / x));
        try {
          const Seconds took = median({time(work, shape), time(work, shape), time(work, shape),
                                       time(work, shape), time(work, shape)});
          if (took < best.first) best = {took, shape};
        } catch (const Error& error) {
          if (error.code() != ErrorCode::invalid_argument) throw;
        }
      }
    }
    return best.second;
  }

  void settle(const Work& work) const {
    const Seconds enough(is_gpu() ? 0.05 : 0.8);
    Seconds worked{};
    for (int jobs = 0; worked < enough || jobs < (is_gpu() ? 200 : 60); ++jobs)
      worked += time(work, work.shape);
  }

  std::vector<float> result_of(const Work& work, const Shape& shape) const {
    out_.write(std::vector<float>(cells()));
    work.submit(shape).wait();
    return out_.to_vector();
  }

  const LullSide& side_;
  Queue queue_ = side_.client.queue({.timed = true});
  Program new_program_ = side_.client.compile_file(
      side_.setup.write_source("sizes", new_kernels),
      {.options = {"-DLULL_TUNE", "-I" + installed_file(LULL_BIN_TO_KERNELS).string()}});
  Buffer<float> in_ = side_.client.buffer<float>(cells());
  Buffer<float> out_ = side_.client.buffer<float>(cells());
};

}  // namespace

Findings measure_block_sizes(const Setup& setup) {
  const auto outcomes = on_lull(setup, {}, [](const LullSide& side) {
    const Bench bench(side);
    std::array<Outcome, names.size()> all{};
    for (std::size_t index = 0; index < all.size(); ++index) all[index] = bench.measure(index);
    return all;
  });
  Findings findings;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto& [automatic, searched] = outcomes[index];
    findings.cases.push_back({names[index],
                              {{"lull", {{"kernel_us", automatic.count() * 1e6}}},
                               {"search", {{"kernel_us", searched.count() * 1e6}}}},
                              {{"time", automatic / searched, "x", at_most, 1.05}}});
  }
  return findings;
}

}  // namespace lull::bench
