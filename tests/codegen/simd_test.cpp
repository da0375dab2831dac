// Where the multicore device may vectorise.
#include <gtest/gtest.h>

#include "codegen/generate.h"
#include "codegen/outlined.h"
#include "codegen/property/machine.h"

namespace acctune::test {
namespace {

bool is_simd(const std::string& body, bool no_overlap = true) {
  const codegen::Outline outline = outline_of(
      "void f(float* a, float* b, int* at) {\n#pragma acc parallel loop present(a[:1], b[:1], at[:1])\n"
      "for (int i = 0; i < 96; i++) {" +
      body + "}\n}\n");
  const codegen::KernelCode code = codegen::generate(outline.kernels.front(), ir::parse_schedule("0 gang vector(32)"),
                                                     {.no_overlap = no_overlap}, {.kind = codegen::TargetKind::Cpu});
  return code.source.find("omp simd") != std::string::npos;
}

TEST(Simd, IsAskedForWhereNoAccessCanPassAStoreToItsElement) {
  EXPECT_TRUE(is_simd("a[i] = a[i] + b[at[i]];", false));
  EXPECT_TRUE(is_simd("a[i] += 1; b[i] += a[i];"));
  EXPECT_TRUE(is_simd("a[2 * i] = 1; a[2 * i + 1] += 2;"));
  EXPECT_FALSE(is_simd("a[2 * i] = 1; b[i] = a[2 * i + (at[i] & 1)];"));
  EXPECT_FALSE(is_simd("a[2 * i] = 1; a[2 * i + (at[i] & 1)] = 2;"));
  EXPECT_FALSE(is_simd("a[2 * i] = 1; b[2 * i] = 2;", false));
}

TEST(Simd, ALoadSeesTheStoreBeforeIt) {
  expect_sequential_result(runtime::DeviceKind::Multicore, 0, R"(#pragma acc parallel loop
for (int i = 0; i < 400; i++) {
  u3[2 * i] = i;
  const long seen = u3[2 * i + (v3[i] & 1)];
  u3[2 * i + 1] = seen * 3 + 1;
}
)");
}

}  // namespace
}  // namespace acctune::test
