package dev.ferrule.examples;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaArrayLayered;
import static org.bytedeco.cuda.global.cudart.cudaChannelFormatKindFloat;
import static org.bytedeco.cuda.global.cudart.cudaCreateChannelDesc;
import static org.bytedeco.cuda.global.cudart.cudaCreateTextureObject;
import static org.bytedeco.cuda.global.cudart.cudaDestroyTextureObject;
import static org.bytedeco.cuda.global.cudart.cudaFilterModePoint;
import static org.bytedeco.cuda.global.cudart.cudaFreeArray;
import static org.bytedeco.cuda.global.cudart.cudaMalloc3DArray;
import static org.bytedeco.cuda.global.cudart.cudaMemcpy3D;
import static org.bytedeco.cuda.global.cudart.cudaMemcpyHostToDevice;
import static org.bytedeco.cuda.global.cudart.cudaResourceTypeArray;
import static org.bytedeco.cuda.global.cudart.make_cudaExtent;
import static org.bytedeco.cuda.global.cudart.make_cudaPitchedPtr;

import org.bytedeco.cuda.cudart.cudaArray;
import org.bytedeco.cuda.cudart.cudaChannelFormatDesc;
import org.bytedeco.cuda.cudart.cudaExtent;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaResourceDesc;
import org.bytedeco.cuda.cudart.cudaResourceViewDesc;
import org.bytedeco.cuda.cudart.cudaTextureDesc;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;

/** Makes a texture object that shows part of a layered array, and reads it back with a kernel. */
public final class Texture {
    private static final String READ = String.join("\n",
            "extern \"C\" __global__ void read(cudaTextureObject_t texture, int width, int count, float *texels) {",
            "    int i = blockIdx.x * blockDim.x + threadIdx.x;",
            "    if (i < count) texels[i] = tex2DLayered<float>(texture, i % width, i / width, 0);",
            "}");

    private Texture() {
    }

    /** Returns the first layer that {@code view} shows of {@code texels}, an array of the view's own dimensions. */
    public static float[] firstLayer(float[] texels, cudaResourceViewDesc view) {
        try (Scope scope = new Scope()) {
            cudaResourceDesc resource = new cudaResourceDesc()
                    .resType(cudaResourceTypeArray)
                    .res_array_array(layeredArray(scope, texels, view.width(), view.height(), view.depth()));
            cudaTextureDesc sampling = new cudaTextureDesc().filterMode(cudaFilterModePoint);
            LongPointer texture = new LongPointer(1);
            check(cudaCreateTextureObject(texture, resource, sampling, view));
            scope.defer(() -> cudaDestroyTextureObject(texture.get()));

            int count = Math.toIntExact(view.width() * view.height());
            Pointer layer = scope.allocate((long) count * Float.BYTES);
            new Kernel(scope, READ, "read").launch(count,
                    texture,
                    new IntPointer(1).put((int) view.width()),
                    new IntPointer(1).put(count),
                    new LongPointer(1).put(layer.address()));
            return scope.downloadFloats(layer, count);
        }
    }

    private static cudaArray layeredArray(Scope scope, float[] texels, long width, long height, long layers) {
        cudaExtent extent = make_cudaExtent(width, height, layers);
        cudaChannelFormatDesc oneFloat = cudaCreateChannelDesc(Float.SIZE, 0, 0, 0, cudaChannelFormatKindFloat);
        cudaArray array = new cudaArray();
        check(cudaMalloc3DArray(array, oneFloat, extent, cudaArrayLayered));
        scope.defer(() -> cudaFreeArray(array));
        check(cudaMemcpy3D(new cudaMemcpy3DParms()
                .srcPtr(make_cudaPitchedPtr(new FloatPointer(texels), width * Float.BYTES, width, height))
                .dstArray(array)
                .extent(extent)
                .kind(cudaMemcpyHostToDevice)));
        return array;
    }
}
