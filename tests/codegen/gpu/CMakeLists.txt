# A program of its own, because linking the stand-in hides the real driver and NVRTC.
acctune_tests(codegen_gpu LIBRARIES codegen_harness)
