// The rewriter with the real compilers, but no GPU.
#include "daemon/compile/cuda/cubin.hpp"
#include "daemon/compile/cuda/elf_file.hpp"
#include "daemon/compile/cuda/fusion/fuse.hpp"
#include "daemon/compile/cuda/nvrtc_location.hpp"
#include "tests/compile/compilers.hpp"
#include "tests/fusion/corpus/corpus.hpp"

namespace lull::test {
namespace {

using daemon::Binary;
using daemon::FusedKernel;
using testing::ElementsAre;

constexpr std::uint32_t largest_table = 32764;

template <class... Parts>
auto is_refused(const Parts&... parts) {
  return fails_with(ErrorCode::invalid_argument, parts...);
}

const Signature& kernel_of(const Binary& binary) {
  const auto named = std::ranges::find(binary.kernels, "k", &Signature::name);
  return named == binary.kernels.end() ? binary.kernels.at(0) : *named;
}

// The size of the kernel's stack frame in bytes, or the largest of its functions'.
std::uint32_t frame_bytes(const std::string& image) {
  constexpr std::string_view frame_size_attribute("\x04\x11\x08\x00", 4);
  const daemon::cuda::ElfFile file(image, "image");
  std::uint32_t largest = 0;
  for (const Elf64_Shdr& section : file.sections()) {
    if (file.string_at(file.header().e_shstrndx, section.sh_name) != ".nv.info") continue;
    const std::string_view info = file.content(section);
    for (std::size_t at = 0; (at = info.find(frame_size_attribute, at)) != info.npos; at += 12)
      largest = std::max(largest, file.read<std::uint32_t>(info, at + 8));
  }
  return largest;
}

class Rewriter : public Compiling {
 protected:
  void SetUp() override {
    static const bool has_toolkit =
        !daemon::cuda::locate_nvrtc().library.empty() &&
        std::system("PATH=$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin command -v ptxas >/dev/null") == 0;
    if (!has_toolkit) GTEST_SKIP() << "no CUDA toolkit with NVRTC and ptxas";
  }

  Binary compile(const corpus::Case& each) const {
    return compile_with(toolchain_, source(each.language(), each.whole_source(), each.all_options()));
  }

  FusedKernel fuse(const Binary& binary, std::uint32_t grid_z = 1,
                   std::uint32_t table_bytes = largest_table) const {
    return toolchain_.compiler->fuse(binary, kernel_of(binary), grid_z, table_bytes);
  }

 private:
  Toolchain toolchain_ = cuda_toolchain();
};

TEST_F(Rewriter, AlignsEachArgumentAndFillsTheTable) {
  const FusedKernel fused =
      fuse(compile({.source = "KERNEL void k(char, float4, short, int*, bool) {}"}), 1, 4100);
  EXPECT_THAT(fused.offsets, ElementsAre(0, 16, 32, 40, 48));
  EXPECT_THAT(fused.sizes, ElementsAre(1, 16, 2, 8, 1));
  EXPECT_EQ(fused.row_bytes, 64);
  EXPECT_EQ(fused.rows, 64);
}

TEST_F(Rewriter, KeepsTheTableOfOldPtxWithinItsLimit) {
  const std::string rest = "\n.address_size 64\n.entry k(.param .u64 a) { ret; }";
  EXPECT_EQ(fuse(compile({.source = ".version 8.0\n.target sm_75" + rest})).rows, 512);
  EXPECT_EQ(fuse(compile({.source = ".version 8.1\n.target sm_60" + rest})).rows, 512);
  EXPECT_EQ(fuse(compile({.source = ".version 8.1\n.target sm_75" + rest}), 1, 1 << 20).rows, 4095);
}

TEST_F(Rewriter, RefusesWhenTwoJobsDoNotFit) {
  const Binary binary = compile({.source = "struct Big { char bytes[2052]; }; KERNEL void k(Big) {}"});
  EXPECT_THAT([&] { fuse(binary, 1, 4096); }, is_refused("2052 bytes", "4096"));
  EXPECT_THAT([&] { fuse(binary, 32768); }, is_refused("32768 blocks along z"));
  EXPECT_EQ(fuse(binary, 32767, 4104).rows, 2);
}

TEST_F(Rewriter, RefusesACubin) {
  const Binary binary = compile({.source = "KERNEL void k(int) {}"});
  EXPECT_THAT([&] { fuse({.image = binary.image, .kernels = binary.kernels}); }, is_refused("cubin"));
}

TEST_F(Rewriter, RefusesAnImageWhoseRoundingItCannotReproduce) {
  Binary binary = compile({.source = "KERNEL void k(float* x, float a) { *x = *x * *x - a * a; }"});
  EXPECT_NO_THROW(fuse(binary));
  binary.image = compile({.source = "KERNEL void k(float* x, float a) { *x = *x * *x + a * a; }"}).image;
  EXPECT_THAT([&] { fuse(binary); }, is_refused("round differently"));
}

TEST_F(Rewriter, KnowsTheOptionsOfAProgramFromTheDiskCache) {
  const corpus::Case each{.source = "KERNEL void k() {}", .options = {"--maxrregcount=32"}};
  compile(each);
  EXPECT_THAT(compile(each).nvrtc_options, testing::Contains("--maxrregcount=32"));
}

class Corpus : public Rewriter, public testing::WithParamInterface<corpus::Case> {};
INSTANTIATE_TEST_SUITE_P(, Corpus, testing::ValuesIn(corpus::all_cases()), testing::PrintToStringParamName());

TEST_P(Corpus, AssemblesOrSaysWhyNot) {
  const corpus::Case& each = GetParam();
  const Binary binary = compile(each);
  ASSERT_EQ(kernel_of(binary).parameters.size(), each.inputs.size());
  const std::uint32_t grid_z = each.shape.items[2] / std::max(each.shape.block[2], 1U);
  if (!each.refusal.empty()) {
    EXPECT_THAT([&] { fuse(binary, grid_z); }, is_refused(each.refusal));
    return;
  }

  const FusedKernel fused = fuse(binary, grid_z);
  const std::vector<Signature> kernels = daemon::cuda::read_cubin_signatures(fused.image, "fused", 90);
  const auto entry = std::ranges::find(kernels, fused.symbol, &Signature::symbol);
  ASSERT_NE(entry, kernels.end());
  ASSERT_EQ(entry->parameters.size(), 1);
  EXPECT_EQ(entry->parameters[0].type.size, fused.rows * fused.row_bytes);
  EXPECT_EQ(fused.offsets.size(), each.inputs.size());
  EXPECT_EQ(std::ranges::count(kernels, "other", &Signature::symbol), 0);
  EXPECT_LE(frame_bytes(fused.image), frame_bytes(binary.image)) << "arguments are copied to the stack";
}

// Cuts the text short, or drops, repeats or replaces a piece.
std::string damaged(std::string ptx, std::mt19937& random) {
  constexpr std::string_view alphabet = "{}[]()<>,;:@!=+-.%\"/* \n0189az_\xff";
  const std::size_t at = random() % ptx.size();
  const std::size_t size = 1 + random() % 24;
  switch (random() % 4) {
    case 0:
      return ptx.erase(at);
    case 1:
      return ptx.erase(at, size);
    case 2:
      return ptx.insert(at, ptx.substr(random() % ptx.size(), size));
    default:
      return ptx.replace(at, 1, 1, alphabet[random() % alphabet.size()]);
  }
}

TEST_P(Corpus, SurvivesDamagedPtx) {
  const Binary intact = compile(GetParam());
  const auto accept_anything = [&](const std::string&, const std::string&) { return intact.image; };
  std::mt19937 random(intact.ptx.size());
  const std::size_t rounds = std::clamp<std::size_t>(500'000 / intact.ptx.size(), 1, 300);
  for (std::size_t round = 0; round < rounds; ++round) {
    const Binary binary{.image = intact.image, .ptx = damaged(intact.ptx, random)};
    try {
      daemon::cuda::fusion::fuse(binary, kernel_of(intact).symbol, 3, largest_table, accept_anything);
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::invalid_argument) << error.what() << '\n' << binary.ptx;
    }
  }
}

}  // namespace
}  // namespace lull::test
