package dev.ferrule.examples;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedCompressAsync;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedCompressDefaultOpts;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedCompressGetMaxOutputChunkSize;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedCompressGetTempSizeAsync;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedDecompressAsync;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedDecompressDefaultOpts;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedDecompressGetTempSizeAsync;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedGetDecompressSizeAsync;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.bytedeco.cuda.nvcomp.nvcompBatchedCascadedCompressOpts_t;
import org.bytedeco.cuda.nvcomp.nvcompBatchedCascadedDecompressOpts_t;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Compresses and decompresses a batch of integer columns with nvCOMP's Cascaded scheme, all chunks at once. */
public final class Compression {
    private Compression() {
    }

    public static void main(String[] args) {
        int[][] columns = {IntStream.range(0, 10_000).toArray(), IntStream.range(0, 5000).map(i -> i / 50).toArray()};
        byte[][] compressed = compress(columns);
        int[][] restored = decompress(compressed, nvcompBatchedCascadedDecompressDefaultOpts());
        for (int i = 0; i < columns.length; i++) {
            System.out.printf("%d bytes became %d, restored: %b%n",
                    columns[i].length * Integer.BYTES, compressed[i].length, Arrays.equals(columns[i], restored[i]));
        }
    }

    /** Returns a compressed chunk for each column. */
    public static byte[][] compress(int[][] columns) {
        try (Scope scope = new Scope()) {
            int count = columns.length;
            Batch input = Batch.upload(scope, Arrays.stream(columns).map(IntPointer::new).toArray(Pointer[]::new));
            nvcompBatchedCascadedCompressOpts_t options = nvcompBatchedCascadedCompressDefaultOpts();
            SizeTPointer tempBytes = new SizeTPointer(1);
            check(nvcompBatchedCascadedCompressGetTempSizeAsync(count, input.largest(), options, tempBytes,
                    input.total()));
            SizeTPointer bound = new SizeTPointer(1);
            check(nvcompBatchedCascadedCompressGetMaxOutputChunkSize(input.largest(), options, bound));

            Batch output = new Batch(scope, LongStream.generate(bound::get).limit(count).toArray());
            IntPointer statuses = new IntPointer(scope.allocate((long) count * Integer.BYTES));
            check(nvcompBatchedCascadedCompressAsync(input.table, input.deviceSizes, input.largest(), count,
                    scope.allocate(tempBytes.get()), tempBytes.get(), output.table, output.deviceSizes, options,
                    statuses, null));
            Arrays.stream(scope.downloadInts(statuses, count)).forEach(Scope::check);

            long[] sizes = downloadSizes(scope, output.deviceSizes, count);
            return IntStream.range(0, count)
                    .mapToObj(i -> scope.downloadBytes(output.chunks[i], Math.toIntExact(sizes[i])))
                    .toArray(byte[][]::new);
        }
    }

    /** Returns the column that each chunk holds. */
    public static int[][] decompress(byte[][] chunks, nvcompBatchedCascadedDecompressOpts_t options) {
        try (Scope scope = new Scope()) {
            int count = chunks.length;
            Batch input = Batch.upload(scope, Arrays.stream(chunks).map(BytePointer::new).toArray(Pointer[]::new));
            SizeTPointer sizes = new SizeTPointer(scope.allocate((long) count * Long.BYTES));
            check(nvcompBatchedCascadedGetDecompressSizeAsync(input.table, input.deviceSizes, sizes, count, null));
            Batch output = new Batch(scope, downloadSizes(scope, sizes, count));
            SizeTPointer tempBytes = new SizeTPointer(1);
            check(nvcompBatchedCascadedDecompressGetTempSizeAsync(count, output.largest(), options, tempBytes,
                    output.total()));

            IntPointer statuses = new IntPointer(scope.allocate((long) count * Integer.BYTES));
            check(nvcompBatchedCascadedDecompressAsync(input.table, input.deviceSizes, output.deviceSizes, sizes,
                    count, scope.allocate(tempBytes.get()), tempBytes.get(), output.table, options, statuses, null));
            Arrays.stream(scope.downloadInts(statuses, count)).forEach(Scope::check);

            return IntStream.range(0, count)
                    .mapToObj(i -> scope.downloadInts(output.chunks[i], (int) (output.sizes[i] / Integer.BYTES)))
                    .toArray(int[][]::new);
        }
    }

    private static long[] downloadSizes(Scope scope, SizeTPointer device, int count) {
        SizeTPointer host = scope.download(device, new SizeTPointer(count));
        return LongStream.range(0, count).map(host::get).toArray();
    }

    /** Chunks as nvCOMP takes them: the chunks, a table of their addresses and their sizes, all on the device. */
    private static final class Batch {
        private final long[] sizes;
        private final Pointer[] chunks;
        private final PointerPointer<Pointer> table;
        private final SizeTPointer deviceSizes;

        Batch(Scope scope, long[] sizes) {
            this(scope, sizes, Arrays.stream(sizes).mapToObj(scope::allocate).toArray(Pointer[]::new));
        }

        private Batch(Scope scope, long[] sizes, Pointer[] chunks) {
            this.sizes = sizes;
            this.chunks = chunks;
            table = new PointerPointer<>(scope.upload(new PointerPointer<>(chunks)));
            deviceSizes = new SizeTPointer(scope.upload(new SizeTPointer(sizes)));
        }

        static Batch upload(Scope scope, Pointer[] host) {
            long[] sizes = Arrays.stream(host).mapToLong(Scope::sizeOf).toArray();
            return new Batch(scope, sizes, Arrays.stream(host).map(scope::upload).toArray(Pointer[]::new));
        }

        long largest() {
            return Arrays.stream(sizes).max().orElse(0);
        }

        long total() {
            return Arrays.stream(sizes).sum();
        }
    }
}
