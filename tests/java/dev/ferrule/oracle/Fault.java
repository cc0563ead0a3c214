package dev.ferrule.oracle;

/** Where upstream is wrong: the lines of a transcript that it shows in, and what Ferrule must give there. */
enum Fault {
    RESET_DEBUG_INIT("the preset leaves NCCL_OS_LINUX undefined, so the call is an empty macro",
            "nccl\\.p?ncclResetDebugInit\\(\\) .*", "p?ncclResetDebugInit\\(\\) -> null .*"),
    ATTACH_FLAGS("the flags go where the header has the length",
            "cudart\\.cudaStreamAttachMemAsync\\(CUstream_st, Pointer, int\\) .*",
            "cudaStreamAttachMemAsync\\(\\w+, \\w+, 0, (5|\\w{6,8})\\) .*"),
    DEVICE_MEMORY_AS_ARRAY("an array result reads device memory on the host, and loses its address",
            "nppisu\\.nppiMalloc_\\w+\\(int, int, int\\[]\\) .*", "-> throws UnsupportedOperationException .*"),
    WRONG_BUFFER_CLASS("the result is a ByteBuffer whatever the method declares",
            "nppisu\\.nppiMalloc_\\w+\\(int, int, IntBuffer\\) .*",
            "nppiMalloc_\\w+\\(.*\\) -> java.nio.Direct(Short|Int|Float)BufferU\\[pos=0 lim=1 cap=1] .*"),
    STORED_TEMPORARY("the setter stores the address of a variable on its own stack",
            "\\w+\\.(extSemArray|phGraph_out|eventGroups)\\(\\w+\\) .*", "-> this \\| .* \\|( \\d+=\\w+)+"),
    TAIL_PADDING("harmless: C++ assignment skips the padding at the end of a struct with a constructor",
            "cudaGraphNodeParams\\.kernel\\(\\w+\\) .*", "-> this \\| .* \\|( \\d+=\\w+)+"),
    FUSED_ARITHMETIC("on arm64 the compiler fuses multiplies with adds, so the last bit is not that of x86-64",
            "cudart\\.cuCdivf\\(.*", "-> float2=\\w{16} owned.*"),
    UNREGISTERED_SIZE("these sizes are never registered, so they read as a pointer's",
            "(cudaGraphKernelNodeUpdate|cudaGraphNodeParams|PimplManager) .*", "\\d+");

    private final String why;
    private final String key;
    private final String right;

    Fault(String why, String key, String right) {
        this.why = why;
        this.key = key;
        this.right = right;
    }

    boolean isOnThisPlatform() {
        return this != FUSED_ARITHMETIC || Abi.ARM;
    }

    boolean explains(Comparison.Difference difference) {
        return isOnThisPlatform() && difference.key().matches(key) && difference.ferrule().matches(right);
    }

    @Override
    public String toString() {
        return name() + ": " + why;
    }
}
