package dev.ferrule.bench.rows;

import dev.ferrule.bench.Row;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The runtime's {@code mem*} and {@code str*}: one of each signature. */
@State(Scope.Thread)
public class Libc {
    @Param({"16", "65536"})
    public int size;

    private BytePointer text;
    private BytePointer copy;

    @Setup
    public void allocate() {
        text = Samples.text(size);
        copy = Samples.text(size);
    }

    @Benchmark
    @Row("`memcpy`")
    public Pointer memcpy() {
        return Pointer.memcpy(copy, text, size);
    }

    @Benchmark
    @Row("`memset`")
    public Pointer memset() {
        return Pointer.memset(copy, 'k', size);
    }

    @Benchmark
    @Row("`memcmp`")
    public int memcmp() {
        return Pointer.memcmp(copy, text, size);
    }

    @Benchmark
    @Row("`strlen`")
    public long strlen() {
        return BytePointer.strlen(text);
    }

    @Benchmark
    @Row("`strcmp`")
    public int strcmp() {
        return BytePointer.strcmp(copy, text);
    }

    @Benchmark
    @Row("`strcpy`")
    public Pointer strcpy() {
        return BytePointer.strcpy(copy, text);
    }

    @Benchmark
    @Row("`strchr`")
    public Pointer strchr() {
        return BytePointer.strchr(text, 0);
    }
}
