package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.CU_STREAM_PER_THREAD;
import static org.bytedeco.cuda.global.cudart.cudaDeviceSynchronize;
import static org.bytedeco.cuda.global.nvcomp.ComputeAndVerify;
import static org.bytedeco.cuda.global.nvcomp.LZ4;
import static org.bytedeco.cuda.global.nvcomp.NVCOMP_NATIVE;
import static org.bytedeco.cuda.global.nvcomp.create_manager;
import static org.bytedeco.cuda.global.nvcomp.get_compression_format;
import static org.bytedeco.cuda.global.nvcomp.nvcompBatchedCascadedDecompressDefaultOpts;
import static org.bytedeco.cuda.global.nvcomp.nvcompSuccess;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.examples.Compression;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.nvcomp.CompressionConfig;
import org.bytedeco.cuda.nvcomp.DecompressionConfig;
import org.bytedeco.cuda.nvcomp.LZ4Manager;
import org.bytedeco.cuda.nvcomp.nvcompManagerBase;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** nvCOMP: its batched C functions, and its C++ managers. */
class CompressionTest extends OnGpu {
    private static final int CHUNK_BYTES = 1 << 16;

    @BeforeEach
    void assumeNvcomp() {
        Library.NVCOMP.assumeInstalled();
    }

    @Test
    void cascadedBatchShrinksAndComesBack() {
        int[][] columns = {
            IntStream.range(0, 10_000).toArray(),
            IntStream.range(0, 3001).map(i -> i / 100).toArray(),
            new Random(1).ints(5000, 0, 16).toArray(),
        };

        byte[][] chunks = Compression.compress(columns);

        for (int i = 0; i < columns.length; i++) {
            assertTrue(chunks[i].length < columns[i].length * Integer.BYTES, "chunk " + i + ": " + chunks[i].length);
        }
        assertArrayEquals(columns, Compression.decompress(chunks, nvcompBatchedCascadedDecompressDefaultOpts()));
    }

    @Test
    void lz4ManagerShrinksAndRestoresABuffer() {
        byte[] text = text(20_000);
        LZ4Manager manager = new LZ4Manager(CHUNK_BYTES);

        BytePointer compressed = compress(manager, text);

        long size = manager.get_compressed_output_size(compressed);
        assertTrue(size > 0 && size < text.length / 2, size + " of " + text.length + " bytes");
        assertArrayEquals(text, decompress(manager, compressed));
    }

    @Test
    void createManagerFindsTheFormatInTheBuffer() {
        byte[] text = text(20_000);
        // A manager uses its stream as it is destroyed, which is after the scope has destroyed its own streams.
        CUstream_st stream = CU_STREAM_PER_THREAD();
        LZ4Manager writer = new LZ4Manager(CHUNK_BYTES, null, null, stream, ComputeAndVerify, NVCOMP_NATIVE);
        BytePointer compressed = compress(writer, text);

        assertEquals(LZ4, get_compression_format(compressed));
        assertArrayEquals(text, decompress(create_manager(compressed), compressed));
    }

    @Test
    void managersExceptionArrivesWithItsText() {
        BytePointer unchecked = compress(new LZ4Manager(CHUNK_BYTES), text(100));
        LZ4Manager strict = new LZ4Manager(CHUNK_BYTES, null, null, null, ComputeAndVerify, NVCOMP_NATIVE);

        String message = assertThrows(RuntimeException.class, () -> strict.configure_decompression(unchecked))
                .getMessage();

        assertTrue(message.toLowerCase(Locale.ROOT).contains("checksum"), message);
    }

    @Test
    void managerTakesAndReturnsVectorsForABatch() {
        byte[][] texts = {text(100), text(30_000), text(7000)};
        int count = texts.length;
        long[] sizes = Arrays.stream(texts).mapToLong(text -> text.length).toArray();
        LZ4Manager manager = new LZ4Manager(CHUNK_BYTES);

        CompressionConfig configs = manager.configure_compression(new SizeTPointer(sizes));
        assertEquals(count, configs.limit());
        assertArrayEquals(sizes, each(count, i -> element(configs, i).uncompressed_buffer_size()));
        PointerPointer<Pointer> compressed =
                table(count, i -> scope.allocate(element(configs, i).max_compressed_buffer_size()));
        manager.compress(table(count, i -> scope.upload(texts[i])), compressed, configs, null);

        assertArrayEquals(each(count, i -> manager.get_compressed_output_size(new BytePointer(compressed.get(i)))),
                each(count, manager.get_compressed_output_size(compressed, count)::get));

        PointerPointer<Pointer> restored = table(count, i -> scope.allocate(sizes[i]));
        manager.decompress(restored, compressed, manager.configure_decompression(compressed, count, null), null);
        for (int i = 0; i < count; i++) {
            assertArrayEquals(texts[i], scope.downloadBytes(restored.get(i), texts[i].length));
        }
    }

    private BytePointer compress(nvcompManagerBase manager, byte[] data) {
        CompressionConfig config = manager.configure_compression(data.length);
        BytePointer compressed = new BytePointer(scope.allocate(config.max_compressed_buffer_size()));
        manager.compress(scope.upload(data), compressed, config);
        check(cudaDeviceSynchronize());
        assertEquals(nvcompSuccess, config.get_status().get());
        return compressed;
    }

    private byte[] decompress(nvcompManagerBase manager, BytePointer compressed) {
        DecompressionConfig config = manager.configure_decompression(compressed);
        BytePointer data = new BytePointer(scope.allocate(config.decomp_data_size()));
        manager.decompress(data, compressed, config);
        check(cudaDeviceSynchronize());
        assertEquals(nvcompSuccess, config.get_status().get());
        return scope.downloadBytes(data, (int) config.decomp_data_size());
    }

    /** The class's own {@code (Pointer)} constructor is chosen by the cast; the other one would move from it. */
    private static CompressionConfig element(CompressionConfig configs, int index) {
        return new CompressionConfig((Pointer) configs).position(index);
    }

    private static long[] each(int count, IntToLongFunction element) {
        return IntStream.range(0, count).mapToLong(element).toArray();
    }

    private static PointerPointer<Pointer> table(int count, IntFunction<Pointer> element) {
        return new PointerPointer<>(IntStream.range(0, count).mapToObj(element).toArray(Pointer[]::new));
    }

    private static byte[] text(int lines) {
        return IntStream.range(0, lines).mapToObj(i -> "This is line " + i % 500 + ".\n")
                .collect(Collectors.joining()).getBytes(StandardCharsets.UTF_8);
    }
}
