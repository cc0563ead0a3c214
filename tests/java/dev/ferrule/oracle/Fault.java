package dev.ferrule.oracle;

import dev.ferrule.harness.Project;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * Where upstream is wrong, and exactly what Ferrule must give there.
 *
 * @param keys a regular expression for the keys of the transcript's lines that it shows in
 * @param right makes the whole right line from the key and upstream's line
 * @param isHere whether upstream has it on the CUDA line and the platform under test
 */
record Fault(String why, String keys, BinaryOperator<String> right, boolean isHere) {
    /** The line of a call that is refused before C is reached. */
    private static final String UNSUPPORTED = "-> throws UnsupportedOperationException | as before |";
    private static final String OTHER_NVTX = "the class is from NVTX 1, and the natives from NVTX 2";

    static final List<Fault> IN_FUNCTIONS = List.of(
            new Fault("the preset leaves NCCL_OS_LINUX undefined, so the call is an empty macro",
                    "nccl\\.p?ncclResetDebugInit\\(\\) .*",
                    (key, line) -> key.replaceAll("nccl\\.| .*", "") + " " + line)
                    .onLines("13.3").onlyIf(!Project.WINDOWS),
            new Fault("the flags go where the header has the length",
                    "cudart\\.cudaStreamAttachMemAsync\\(CUstream_st, Pointer, int\\) .*",
                    replacing(", (\\w+), 4\\) ->", ", 0, $1) ->")).onlyIf(Project.HAS_PLAIN_RUNTIME),
            new Fault("an array result reads device memory on the host, and loses its address",
                    "nppisu\\.nppiMalloc_\\d+[usf]_C\\d\\(int, int, int\\[]\\) .*", exactly(UNSUPPORTED)),
            new Fault("harmless: the result's padding has what was on the stack",
                    "cudart\\.make_u?long4_32a\\(.*", replacing("(=\\w{32})\\w{32}", "$1" + "0".repeat(32)))
                    .onLines("13.1", "13.3").onlyIf(Project.WINDOWS),
            new Fault("C keeps the address of a copy that is freed when the call returns",
                    "(cublas\\.cublasSetFixedPointEmulationMantissaBitCountPointer|cupti\\.cuptiActivityGetNextRecord"
                            + "(_v2)?)\\((.*\\[].*\\) (ORDINARY|POSITIONED|EMPTY)|.*Buffer.*\\) HEAP)",
                    exactly(UNSUPPORTED)),
            new Fault("harmless: the header has sentences, and Ferrule gives the name of the status",
                    "cufile\\.cufileop_status_error\\(int\\) .*", replacing("unknown cufile error", "UNKNOWN"))
                    .onLines("12.9", "13.1", "13.3").onlyIf(!Project.WINDOWS),
            wrongBufferClass("16[us]", "Short"),
            wrongBufferClass("32s", "Int"),
            wrongBufferClass("32f", "Float"),
            fusedArithmetic("POSITIONED", "7bddd3dbb6b1a0e1"));

    static final List<Fault> IN_MEMBERS = List.of(
            new Fault("the array has one element, so index 1 is the next member",
                    "cudaDeviceProp\\.reserved1\\(int(, int)?\\) POSITIONED",
                    exactly("-> throws IndexOutOfBoundsException | as before |")).onLines("12.6"),
            nvtxMessage("ascii", "BytePointer", "ad8dd6e400176d18", "66f816c1f6fae041", 1),
            nvtxMessage("unicode", "CharPointer", "5bf6f55ef80696d9", "b2a17cf1ddf16ebf", 2),
            new Fault("the setter stores the address of a variable on its own stack",
                    "\\w+\\.(extSemArray|phGraph_out|eventGroups)\\(\\w+\\) (ORDINARY|POSITIONED|EMPTY)",
                    replacing("(@(\\w+)\\[.*=&)\\w+", "$1$2")),
            skippedPadding("ORDINARY", "9268fd76").onLines("13.3"),
            skippedPadding("POSITIONED", "e4202b74").onLines("13.3"));

    static final List<Fault> IN_LAYOUTS = List.of(
            new Fault(OTHER_NVTX, "nvtxEventAttributes_t offsetof message\\.\\w+", exactly("40"))
                    .onLines("12.6").onlyIf(!Project.WINDOWS),
            unregistered("PimplManager", 16, Map.of()).onLines("13.1", "13.3"),
            unregistered("cudaGraphKernelNodeUpdate", 40, Map.of("node", 0, "field", 8,
                    "updateData\\.(gridDim|isEnabled|param\\.pValue)", 16, "updateData\\.param\\.offset", 24,
                    "updateData\\.param\\.size", 32)),
            unregistered("cudaGraphNodeParams", 256, Map.of("type", 0, "reserved0", 4, "reserved2", 248,
                    "reserved1|kernel|memcpy|memset|host|graph|event(Wait|Record)|extSem(Signal|Wait)|alloc|free"
                            + "|conditional", 16)).onLines("12.6", "12.9", "13.1"));

    Fault(String why, String keys, BinaryOperator<String> right) {
        this(why, keys, right, true);
    }

    /** Upstream's line as it should be. */
    String putRight(String key, String line) {
        return key.matches(keys) ? right.apply(key, line) : line;
    }

    @Override
    public String toString() {
        return keys + ": " + why;
    }

    private Fault onLines(String... lines) {
        return onlyIf(List.of(lines).contains(Project.LINE));
    }

    private Fault onlyIf(boolean condition) {
        return new Fault(why, keys, right, isHere && condition);
    }

    private static BinaryOperator<String> exactly(String right) {
        return (key, line) -> right;
    }

    /** Upstream's line with one part replaced. */
    private static BinaryOperator<String> replacing(String regex, String replacement) {
        return (key, line) -> line.replaceFirst(regex, replacement);
    }

    private static Fault wrongBufferClass(String pixel, String element) {
        return new Fault("the result is a ByteBuffer whatever the method declares",
                "nppisu\\.nppiMalloc_" + pixel + "_C\\d\\(int, int, IntBuffer\\) .*",
                replacing("DirectByteBuffer\\[.*?]", "Direct" + element + "BufferU[pos=0 lim=1 cap=1]"));
    }

    /** {@code ordinary} and {@code positioned} are the addresses that the struct holds in those styles. */
    private static Fault nvtxMessage(String member, String type, String ordinary, String positioned, int elementSize) {
        Map<String, String> lines = Map.of(
                "() ORDINARY", "-> T@" + ordinary + "[0,0,0] |  |",
                "() POSITIONED", "-> T@" + positioned + "[0,0,0] |  |",
                "(T) ORDINARY", "-> this | T@3b1d002080[0,0,0] | 40=8020001d3b000000",
                "(T) POSITIONED", "-> this | T@3b1d002100[1,0,0] | 136=0" + elementSize + "21001d3b000000",
                "(T) NULLS", "-> this |  | 40=0000000000000000",
                "(T) EMPTY", "-> this | T@0[0,0,0] | 40=0000000000000000");
        return new Fault(OTHER_NVTX, "nvtxEventAttributes_t\\.message_" + member + "\\(.*",
                (key, line) -> lines.get(key.substring(key.indexOf('(')).replace(type, "T")).replace("T", type))
                .onLines("12.6").onlyIf(!Project.WINDOWS);
    }

    /** {@code quotient} is what upstream gives on x86-64. */
    private static Fault fusedArithmetic(String style, String quotient) {
        return new Fault("on arm64 the compiler fuses multiplies with adds, so the last bit is not that of x86-64",
                "cudart\\.cuCdivf\\(float2, float2\\) " + style, replacing("=\\w+", "=" + quotient), Abi.ARM);
    }

    /** {@code padding} is the last four bytes of the argument. */
    private static Fault skippedPadding(String style, String padding) {
        return new Fault("harmless: C++ assignment skips the padding at the end of a struct with a constructor",
                "cudaGraphNodeParams\\.kernel\\(\\w+\\) " + style, (key, line) -> line + padding)
                .onlyIf(!Project.WINDOWS);
    }

    /** The keys of {@code offsets} are regular expressions for members. */
    private static Fault unregistered(String type, int size, Map<String, Integer> offsets) {
        return new Fault("the layout is never registered, so the size reads as a pointer's and there are no offsets",
                type + " .*", (key, line) -> key.endsWith(" sizeof") ? Integer.toString(size)
                        : offsets.keySet().stream().filter(members -> key.matches(".* offsetof (" + members + ")"))
                                .map(members -> offsets.get(members).toString()).findFirst().orElse(line));
    }
}
