// What is refused, in PTX that need not run on any one chip. It needs no toolkit.
#include <fmt/core.h>

#include "daemon/compile/cuda/fusion/fuse.hpp"
#include "tests/support/errors.hpp"

namespace lull::test {
namespace {

struct Kernel {
  std::string before;
  std::string tuning;
  std::string body;
};

// The reason for refusing it, or "fuses".
std::string verdict(const Kernel& kernel) {
  const std::string ptx = fmt::format(
      ".version 8.1 .target sm_90 .address_size 64 {} .entry k(.param .u64 data) {} "
      "{{ .reg .b64 a, b; .reg .b32 x, y; .reg .pred p; ld.param.u64 a, [data]; {} }}",
      kernel.before, kernel.tuning, kernel.body);
  try {
    daemon::cuda::fusion::fuse({.ptx = ptx}, "k", 1, 4096,
                               [](const std::string&, const std::string&) { return ""; });
    return "fuses";
  } catch (const Error& error) {
    return error.what();
  }
}

using testing::HasSubstr;

TEST(Vetting, RefusesWhatConcernsTheWholeLaunch) {
  EXPECT_THAT(verdict({.tuning = ".reqnctapercluster 2, 1, 1"}), HasSubstr("clusters"));
  EXPECT_THAT(verdict({.body = "mov.u32 x, %clusterid.z;"}), HasSubstr("clusters"));
  EXPECT_THAT(verdict({.body = "barrier.cluster.arrive;"}), HasSubstr("clusters"));
  EXPECT_THAT(verdict({.body = "ld.shared::cluster.u32 x, [a];"}), HasSubstr("clusters"));
  EXPECT_THAT(verdict({.body = "griddepcontrol.wait;"}), HasSubstr("`griddepcontrol.wait`"));
  EXPECT_THAT(verdict({.body = "mov.u32 x, %ctaid.b;"}), HasSubstr("other than by .x"));
  EXPECT_THAT(
      verdict({.before = ".extern .func cudaLaunchDeviceV2();", .body = "call cudaLaunchDeviceV2, ();"}),
      HasSubstr("launches kernels"));
  EXPECT_THAT(verdict({.before = ".global .texref image;", .body = "mov.u64 a, image;"}),
              HasSubstr("textures"));
}

TEST(Vetting, LooksOnlyAtWhatTheKernelReaches) {
  const std::string function = ".func f() { griddepcontrol.wait; } .func g() { call f; }";
  EXPECT_EQ(verdict({.before = function}), "fuses");
  EXPECT_THAT(verdict({.before = function, .body = "call g;"}), HasSubstr("griddepcontrol"));
}

TEST(Vetting, RefusesUnknownUsesOfAParameterOrOfTheBlockIndex) {
  for (const char* body : {"st.param.u64 [data], a;", "ld.u64 a, [data];", "mov.u32 x, data;",
                           "add.u32 x, %ctaid.z, 1;", "mov.b64 a, {%ctaid.z, %nctaid.z};", "#define x y"})
    EXPECT_THAT(verdict({.body = body}), HasSubstr("does not understand")) << body;
}

TEST(Vetting, CopiesATableOnlyIfNoCodeCanTell) {
  const std::string table = ".global .u32 t[2] = {1, 2};";
  const std::string read = "mov.u64 b, t; add.u64 b, b, 4; ld.global.u32 x, [b];";
  EXPECT_EQ(verdict({.before = table, .body = read}), "fuses");
  for (const char* other :
       {".entry w() { st.global.u32 [t+4], 0; }",
        ".entry w() { .reg .b64 r<2>; cvta.global.u64 r0, t; add.u64 r1, r0, 4; red.add.u32 [r1], 1; }",
        ".entry w() { .reg .b64 r<2>; mov.u64 r0, t; st.global.u64 [r1], r0; }",
        ".entry w() { .reg .b64 r; .param .b64 q; mov.u64 r, t; st.param.b64 [q], r; call f, (q); }",
        ".func (.param .b64 q) f() { .reg .b64 r; mov.u64 r, t; st.param.b64 [q], r; }",
        ".func (.reg .b64 r) f() { mov.u64 r, t; }", ".global .u64 alias = generic(t);"})
    EXPECT_THAT(verdict({.before = table + other, .body = read}), HasSubstr("variable `t`")) << other;
}

TEST(Vetting, TellsWaitingFromOtherLoops) {
  const auto looping = [](const std::string& read) {
    return verdict({.body = "again: " + read + " setp.eq.u32 p, x, 0; @p bra again;"});
  };
  for (const char* read :
       {"ld.acquire.gpu.u32 x, [a];", "atom.add.u32 x, [a], 0;", "atom.cas.b32 x, [a], 0, 1;",
        "atom.exch.b32 x, [a], 1;", "membar.gl; ld.global.u32 x, [a];",
        "ld.volatile.u32 y, [a]; st.shared.u32 [b], y; bar.sync 0; ld.shared.u32 x, [b];"})
    EXPECT_THAT(looping(read), HasSubstr("wait for each other")) << read;
  for (const char* read :
       {"ld.global.u32 x, [a];", "ld.volatile.shared.u32 x, [b];", "atom.add.u32 x, [a], 1;",
        "add.u32 y, x, 1; atom.cas.b32 x, [a], x, y;", "atom.max.u32 y, [a], x;"})
    EXPECT_EQ(looping(read), "fuses") << read;
}

}  // namespace
}  // namespace lull::test
