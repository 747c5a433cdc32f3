// Linked into every program and library of a sanitized build, so that it holds however they are started.

// Tests crash kernels on purpose, and the daemon must see its worker die of that signal.
#define LULL_FOR_ALL "log_path='" LULL_SANITIZER_REPORTS "/report':handle_segv=0:handle_sigbus=0"

#pragma GCC visibility push(default)
extern "C" {

// Some tests link the client's code beside liblull, and so share `Solo`'s words with it. The leak check
// crashes on its own record of a loaded library's thread-local memory.
[[gnu::weak]] const char* __asan_default_options() {
  return LULL_FOR_ALL ":handle_abort=1:detect_odr_violation=1:intercept_tls_get_addr=0";
}

[[gnu::weak]] const char* __lsan_default_options() { return "print_suppressions=0"; }
[[gnu::weak]] const char* __lsan_default_suppressions() { return "leak:libpocl.so"; }

// Beside ASan, GCC's UBSan writes only to stderr. The abort makes ASan leave a report with the stack.
[[gnu::weak]] const char* __ubsan_default_options() { return LULL_FOR_ALL ":abort_on_error=1"; }

[[gnu::weak]] const char* __tsan_default_options() { return LULL_FOR_ALL; }
// Disguised as a GPU, PoCL writes completion words with memcpy, where a card's DMA would.
[[gnu::weak]] const char* __tsan_default_suppressions() { return "race:pocl_exec_command"; }
}
#pragma GCC visibility pop
