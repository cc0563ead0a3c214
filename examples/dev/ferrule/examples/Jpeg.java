package dev.ferrule.examples;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaFree;
import static org.bytedeco.cuda.global.cudart.cudaFreeHost;
import static org.bytedeco.cuda.global.cudart.cudaMalloc;
import static org.bytedeco.cuda.global.cudart.cudaMallocHost;
import static org.bytedeco.cuda.global.cudart.cudaStreamSynchronize;
import static org.bytedeco.cuda.global.nvjpeg.NVJPEG_BACKEND_DEFAULT;
import static org.bytedeco.cuda.global.nvjpeg.NVJPEG_CSS_444;
import static org.bytedeco.cuda.global.nvjpeg.NVJPEG_INPUT_RGBI;
import static org.bytedeco.cuda.global.nvjpeg.NVJPEG_MAX_COMPONENT;
import static org.bytedeco.cuda.global.nvjpeg.NVJPEG_OUTPUT_RGBI;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegCreateExV2;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegDecode;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegDestroy;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncodeImage;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncodeRetrieveBitstream;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncoderParamsCreate;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncoderParamsDestroy;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncoderParamsSetQuality;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncoderParamsSetSamplingFactors;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncoderStateCreate;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegEncoderStateDestroy;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegGetImageInfo;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegJpegStateCreate;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegJpegStateDestroy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.atomic.AtomicInteger;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.nvjpeg.nvjpegDevAllocatorV2_t;
import org.bytedeco.cuda.nvjpeg.nvjpegEncoderParams;
import org.bytedeco.cuda.nvjpeg.nvjpegEncoderState;
import org.bytedeco.cuda.nvjpeg.nvjpegHandle;
import org.bytedeco.cuda.nvjpeg.nvjpegImage_t;
import org.bytedeco.cuda.nvjpeg.nvjpegJpegState;
import org.bytedeco.cuda.nvjpeg.nvjpegPinnedAllocatorV2_t;
import org.bytedeco.cuda.nvjpeg.tDevFreeV2;
import org.bytedeco.cuda.nvjpeg.tDevMallocV2;
import org.bytedeco.cuda.nvjpeg.tPinnedFreeV2;
import org.bytedeco.cuda.nvjpeg.tPinnedMallocV2;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Encodes and decodes JPEG with nvJPEG, which gets its working memory from allocators written in Java. */
public final class Jpeg {
    private static final int CHANNELS = 3;
    private static final int QUALITY = 95;

    private final Scope scope;
    private final nvjpegHandle handle = new nvjpegHandle();
    private final AtomicInteger deviceBlocks = new AtomicInteger();

    /** Starts nvJPEG. The scope owns the allocators too, and closes them only after nvJPEG's last call of them. */
    public Jpeg(Scope scope) {
        this.scope = scope;
        check(nvjpegCreateExV2(NVJPEG_BACKEND_DEFAULT, deviceAllocator(), pinnedAllocator(), 0, handle));
        scope.defer(() -> nvjpegDestroy(handle));
    }

    /** Decodes the file that is named, and prints the colour of its first pixel. */
    public static void main(String[] args) throws IOException {
        try (Scope scope = new Scope()) {
            byte[] rgb = new Jpeg(scope).decode(Files.readAllBytes(Paths.get(args[0])));
            System.out.printf("%d pixels, the first #%02x%02x%02x%n", rgb.length / CHANNELS, rgb[0], rgb[1], rgb[2]);
        }
    }

    /** Returns how many blocks of device memory nvJPEG has had from Java and not yet given back. */
    public int deviceBlocks() {
        return deviceBlocks.get();
    }

    /** Returns the image's pixels, row by row, as red, green and blue bytes. */
    public byte[] decode(byte[] jpeg) {
        int[] widths = new int[NVJPEG_MAX_COMPONENT];
        int[] heights = new int[NVJPEG_MAX_COMPONENT];
        check(nvjpegGetImageInfo(handle, jpeg, jpeg.length, new int[1], new int[1], widths, heights));
        nvjpegJpegState state = new nvjpegJpegState();
        check(nvjpegJpegStateCreate(handle, state));
        scope.defer(() -> nvjpegJpegStateDestroy(state));

        int size = Math.multiplyExact(widths[0] * CHANNELS, heights[0]);
        BytePointer rgb = new BytePointer(scope.allocate(size));
        check(nvjpegDecode(handle, state, new BytePointer(jpeg), jpeg.length, NVJPEG_OUTPUT_RGBI,
                image(rgb, widths[0]), null));
        return scope.downloadBytes(rgb, size);
    }

    /** Returns the JPEG file for pixels that are laid out as {@link #decode} gives them. */
    public byte[] encode(byte[] rgb, int width, int height) {
        nvjpegEncoderState state = new nvjpegEncoderState();
        check(nvjpegEncoderStateCreate(handle, state, null));
        scope.defer(() -> nvjpegEncoderStateDestroy(state));
        nvjpegEncoderParams params = new nvjpegEncoderParams();
        check(nvjpegEncoderParamsCreate(handle, params, null));
        scope.defer(() -> nvjpegEncoderParamsDestroy(params));
        check(nvjpegEncoderParamsSetQuality(params, QUALITY, null));
        check(nvjpegEncoderParamsSetSamplingFactors(params, NVJPEG_CSS_444, null));

        nvjpegImage_t source = image(scope.upload(rgb), width);
        check(nvjpegEncodeImage(handle, state, params, source, NVJPEG_INPUT_RGBI, width, height, null));
        SizeTPointer length = new SizeTPointer(1);
        check(nvjpegEncodeRetrieveBitstream(handle, state, (BytePointer) null, length, null));
        // The stream may write after the call returns, so this output cannot be a Java array.
        BytePointer file = new BytePointer(length.get());
        check(nvjpegEncodeRetrieveBitstream(handle, state, file, length, null));
        check(cudaStreamSynchronize(null));
        byte[] jpeg = new byte[Math.toIntExact(length.get())];
        file.get(jpeg);
        return jpeg;
    }

    private static nvjpegImage_t image(BytePointer rgb, int width) {
        return new nvjpegImage_t().channel(0, rgb).pitch(0, (long) width * CHANNELS);
    }

    @SuppressWarnings("rawtypes") // The method that is overridden takes a raw PointerPointer.
    private nvjpegDevAllocatorV2_t deviceAllocator() {
        tDevMallocV2 malloc = new tDevMallocV2() {
            @Override
            public int call(Pointer context, PointerPointer result, long size, CUstream_st stream) {
                deviceBlocks.incrementAndGet();
                return cudaMalloc(result, size);
            }
        };
        tDevFreeV2 free = new tDevFreeV2() {
            @Override
            public int call(Pointer context, Pointer block, long size, CUstream_st stream) {
                if (block != null) {
                    deviceBlocks.decrementAndGet();
                }
                return cudaFree(block);
            }
        };
        return new nvjpegDevAllocatorV2_t().dev_malloc(malloc).dev_free(free);
    }

    @SuppressWarnings("rawtypes")
    private static nvjpegPinnedAllocatorV2_t pinnedAllocator() {
        tPinnedMallocV2 malloc = new tPinnedMallocV2() {
            @Override
            public int call(Pointer context, PointerPointer result, long size, CUstream_st stream) {
                return cudaMallocHost(result, size);
            }
        };
        tPinnedFreeV2 free = new tPinnedFreeV2() {
            @Override
            public int call(Pointer context, Pointer block, long size, CUstream_st stream) {
                return cudaFreeHost(block);
            }
        };
        return new nvjpegPinnedAllocatorV2_t().pinned_malloc(malloc).pinned_free(free);
    }
}
