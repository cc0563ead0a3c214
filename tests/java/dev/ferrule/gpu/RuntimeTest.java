package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaFreeHost;
import static org.bytedeco.cuda.global.cudart.cudaGraphAddHostNode;
import static org.bytedeco.cuda.global.cudart.cudaGraphAddMemcpyNode1D;
import static org.bytedeco.cuda.global.cudart.cudaGraphCreate;
import static org.bytedeco.cuda.global.cudart.cudaGraphLaunch;
import static org.bytedeco.cuda.global.cudart.cudaMallocHost;
import static org.bytedeco.cuda.global.cudart.cudaMemcpyDeviceToHost;
import static org.bytedeco.cuda.global.cudart.cudaMemsetAsync;
import static org.bytedeco.cuda.global.cudart.cudaResViewFormatFloat1;
import static org.bytedeco.cuda.global.cudart.cudaStreamSynchronize;
import static org.bytedeco.cuda.global.cudart.make_cudaPitchedPtr;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.examples.Kernel;
import dev.ferrule.examples.Texture;
import dev.ferrule.examples.Volume;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.bytedeco.cuda.cudart.CUgraphExec_st;
import org.bytedeco.cuda.cudart.CUgraphNode_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudart.cudaHostFn_t;
import org.bytedeco.cuda.cudart.cudaHostNodeParams;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.cudart.cudaResourceViewDesc;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** Memory, textures, kernels and graphs. */
class RuntimeTest extends OnGpu {
    @Test
    void volumeComesBackFromPitchedMemory() {
        int width = 37;
        int paddedWidth = 40;
        int height = 5;
        int depth = 3;
        float[] padded = floats(paddedWidth * height * depth, i -> i);
        cudaPitchedPtr host = make_cudaPitchedPtr(new FloatPointer(padded), paddedWidth * Float.BYTES, width, height);

        float[] expected = floats(width * height * depth, i -> padded[i / width * paddedWidth + i % width]);
        assertArrayEquals(expected, Volume.roundTrip(host, depth));
    }

    @Test
    void textureShowsTheLayerThatItsViewSelects() {
        Library.NVRTC.assumeInstalled();
        int layer = 20 * 15;
        float[] texels = floats(4 * layer, i -> i * 0.5);
        cudaResourceViewDesc view = new cudaResourceViewDesc()
                .format(cudaResViewFormatFloat1).width(20).height(15).depth(4).firstLayer(2).lastLayer(3);

        assertArrayEquals(Arrays.copyOfRange(texels, 2 * layer, 3 * layer), Texture.firstLayer(texels, view));
    }

    @Test
    void compiledKernelRuns() {
        Library.NVRTC.assumeInstalled();
        float[] x = smallNumbers(1000, 1);
        float[] y = smallNumbers(1000, 2);

        assertArrayEquals(floats(x.length, i -> 2.5 * x[i] + y[i]), Kernel.saxpy(2.5f, x, y));
    }

    @Test
    void kernelThatDoesNotCompileGivesTheCompilersLog() {
        Library.NVRTC.assumeInstalled();
        String log = assertThrows(IllegalArgumentException.class,
                () -> new Kernel(scope, "__global__ void broken() { nowhere(); }", "broken")).getMessage();

        assertTrue(log.contains("broken.cu(1)") && log.contains("nowhere"), log);
    }

    @Test
    void graphRunsItsHostNodeAfterItsCopyOnEveryLaunch() {
        Pointer device = scope.allocate(Integer.BYTES);
        IntPointer pinned = new IntPointer();
        check(cudaMallocHost(pinned, Integer.BYTES));
        scope.defer(() -> cudaFreeHost(pinned));
        List<Integer> seen = new CopyOnWriteArrayList<>();
        cudaHostFn_t recorder = new cudaHostFn_t() {
            @Override
            public void call(Pointer userData) {
                seen.add(new IntPointer(userData).get());
            }
        };

        CUgraph_st graph = new CUgraph_st();
        check(cudaGraphCreate(graph, 0));
        CUgraphNode_st copy = new CUgraphNode_st();
        check(cudaGraphAddMemcpyNode1D(copy, graph, null, 0, pinned, device, Integer.BYTES, cudaMemcpyDeviceToHost));
        check(cudaGraphAddHostNode(new CUgraphNode_st(), graph, copy, 1,
                new cudaHostNodeParams().fn(recorder).userData(pinned)));
        CUgraphExec_st executable = instantiate(graph);
        CUstream_st stream = newStream();
        for (int fill = 1; fill <= 3; fill++) {
            check(cudaMemsetAsync(device, fill, Integer.BYTES, stream));
            check(cudaGraphLaunch(executable, stream));
        }
        check(cudaStreamSynchronize(stream));

        assertEquals(List.of(0x01010101, 0x02020202, 0x03030303), seen);
    }
}
