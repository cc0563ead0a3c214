package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrComputeCapabilityMajor;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrComputeCapabilityMinor;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrMaxSharedMemoryPerBlock;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrMaxThreadsPerBlock;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrMaxThreadsPerMultiProcessor;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrMultiProcessorCount;
import static org.bytedeco.cuda.global.cudart.cudaStreamSynchronize;
import static org.bytedeco.cuda.global.nppial.nppiAddC_8u_C1IRSfs_Ctx;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.examples.Jpeg;
import java.nio.ByteBuffer;
import java.util.Random;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.nppc.NppStreamContext;
import org.bytedeco.cuda.nppc.NppiSize;
import org.bytedeco.javacpp.BytePointer;
import org.junit.jupiter.api.Test;

/** nvJPEG and NPP. */
class ImageTest extends OnGpu {
    private static final int WIDTH = 96;
    private static final int HEIGHT = 64;

    @Test
    void jpegSurvivesEncodingAndDecodingWithJavaAllocators() {
        Library.NVJPEG.assumeInstalled();
        ByteBuffer gradient = ByteBuffer.allocate(WIDTH * HEIGHT * 3);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            gradient.put((byte) (i % WIDTH * 2)).put((byte) (i / WIDTH * 3)).put((byte) 200);
        }
        Jpeg jpeg = new Jpeg(scope);

        byte[] file = jpeg.encode(gradient.array(), WIDTH, HEIGHT);
        byte[] decoded = jpeg.decode(file);

        assertEquals((short) 0xffd8, ByteBuffer.wrap(file).getShort(), "the marker that starts a JPEG file");
        assertArrayEquals(levels(gradient.array()), levels(decoded), 6);
        assertTrue(jpeg.deviceBlocks() > 0, "nvJPEG took its memory from Java");
        scope.close();
        assertEquals(0, jpeg.deviceBlocks(), "blocks that were not given back");
    }

    @Test
    void nppBrightensARegionOfAnImage() {
        Library.NPP.assumeInstalled();
        byte[] pixels = new byte[WIDTH * HEIGHT];
        new Random(1).nextBytes(pixels);
        CUstream_st stream = newStream();
        BytePointer image = scope.upload(pixels);

        check(nppiAddC_8u_C1IRSfs_Ctx((byte) 130, image, WIDTH, new NppiSize().width(50).height(30), 0,
                context(stream)));
        check(cudaStreamSynchronize(stream));

        float[] before = levels(pixels);
        float[] expected = floats(pixels.length,
                i -> i % WIDTH < 50 && i / WIDTH < 30 ? Math.min(255, before[i] + 130) : before[i]);
        assertArrayEquals(expected, levels(scope.downloadBytes(image, pixels.length)));
    }

    private static NppStreamContext context(CUstream_st stream) {
        return new NppStreamContext()
                .hStream(stream)
                .nMultiProcessorCount(deviceAttribute(cudaDevAttrMultiProcessorCount))
                .nMaxThreadsPerMultiProcessor(deviceAttribute(cudaDevAttrMaxThreadsPerMultiProcessor))
                .nMaxThreadsPerBlock(deviceAttribute(cudaDevAttrMaxThreadsPerBlock))
                .nSharedMemPerBlock(deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlock))
                .nCudaDevAttrComputeCapabilityMajor(deviceAttribute(cudaDevAttrComputeCapabilityMajor))
                .nCudaDevAttrComputeCapabilityMinor(deviceAttribute(cudaDevAttrComputeCapabilityMinor));
    }

    private static float[] levels(byte[] pixels) {
        return floats(pixels.length, i -> Byte.toUnsignedInt(pixels[i]));
    }
}
