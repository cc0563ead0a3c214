package dev.ferrule.examples;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaFree;
import static org.bytedeco.cuda.global.cudart.cudaMalloc3D;
import static org.bytedeco.cuda.global.cudart.cudaMemcpy3D;
import static org.bytedeco.cuda.global.cudart.cudaMemcpyDeviceToHost;
import static org.bytedeco.cuda.global.cudart.cudaMemcpyHostToDevice;
import static org.bytedeco.cuda.global.cudart.make_cudaExtent;
import static org.bytedeco.cuda.global.cudart.make_cudaPitchedPtr;

import org.bytedeco.cuda.cudart.cudaExtent;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.javacpp.FloatPointer;

/** Copies a volume to pitched device memory, whose rows CUDA pads for alignment, and back. */
public final class Volume {
    private Volume() {
    }

    /** Returns the floats of {@code depth} slices of {@code host} after the trip, with no padding between rows. */
    public static float[] roundTrip(cudaPitchedPtr host, int depth) {
        try (Scope scope = new Scope()) {
            long rowBytes = host.xsize() * Float.BYTES;
            cudaExtent extent = make_cudaExtent(rowBytes, host.ysize(), depth);
            cudaPitchedPtr device = new cudaPitchedPtr();
            check(cudaMalloc3D(device, extent));
            scope.defer(() -> cudaFree(device.ptr()));

            float[] voxels = new float[Math.toIntExact(host.xsize() * host.ysize() * depth)];
            FloatPointer memory = new FloatPointer(voxels.length);
            cudaPitchedPtr result = make_cudaPitchedPtr(memory, rowBytes, host.xsize(), host.ysize());
            cudaMemcpy3DParms copy = new cudaMemcpy3DParms().extent(extent);
            check(cudaMemcpy3D(copy.srcPtr(host).dstPtr(device).kind(cudaMemcpyHostToDevice)));
            check(cudaMemcpy3D(copy.srcPtr(device).dstPtr(result).kind(cudaMemcpyDeviceToHost)));
            memory.get(voxels);
            return voxels;
        }
    }
}
