package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrComputeCapabilityMajor;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrComputeCapabilityMinor;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrPciBusId;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrPciDeviceId;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrPciDomainId;
import static org.bytedeco.cuda.global.cudart.cudaDeviceGetPCIBusId;
import static org.bytedeco.cuda.global.nccl.ncclAllReduce;
import static org.bytedeco.cuda.global.nccl.ncclCommDestroy;
import static org.bytedeco.cuda.global.nccl.ncclCommInitRank;
import static org.bytedeco.cuda.global.nccl.ncclFloat32;
import static org.bytedeco.cuda.global.nccl.ncclGetUniqueId;
import static org.bytedeco.cuda.global.nccl.ncclRedOpCreatePreMulSum;
import static org.bytedeco.cuda.global.nccl.ncclRedOpDestroy;
import static org.bytedeco.cuda.global.nccl.ncclScalarHostImmediate;
import static org.bytedeco.cuda.global.nvml.NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE;
import static org.bytedeco.cuda.global.nvml.nvmlDeviceGetCudaComputeCapability;
import static org.bytedeco.cuda.global.nvml.nvmlDeviceGetHandleByPciBusId_v2;
import static org.bytedeco.cuda.global.nvml.nvmlDeviceGetPciInfo_v3;
import static org.bytedeco.cuda.global.nvml.nvmlInit_v2;
import static org.bytedeco.cuda.global.nvml.nvmlShutdown;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.bytedeco.cuda.nccl.ncclComm;
import org.bytedeco.cuda.nccl.ncclUniqueId;
import org.bytedeco.cuda.nvml.nvmlDevice_st;
import org.bytedeco.cuda.nvml.nvmlPciInfo_t;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** NVML and NCCL. */
class SystemTest extends OnGpu {
    @Test
    void nvmlDescribesTheDeviceThatCudaUses() {
        Library.NVML.assumeInstalled();
        check(nvmlInit_v2());
        scope.defer(() -> nvmlShutdown());
        BytePointer busId = new BytePointer(NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE);
        check(cudaDeviceGetPCIBusId(busId, NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE, 0));
        nvmlDevice_st device = new nvmlDevice_st();
        check(nvmlDeviceGetHandleByPciBusId_v2(busId, device));

        int[] major = {0};
        int[] minor = {0};
        check(nvmlDeviceGetCudaComputeCapability(device, major, minor));
        nvmlPciInfo_t pci = new nvmlPciInfo_t();
        check(nvmlDeviceGetPciInfo_v3(device, pci));

        assertEquals(deviceAttribute(cudaDevAttrComputeCapabilityMajor), major[0]);
        assertEquals(deviceAttribute(cudaDevAttrComputeCapabilityMinor), minor[0]);
        assertEquals(0x10de, pci.pciDeviceId() & 0xffff, "NVIDIA's PCI vendor id");
        assertEquals(String.format("%08X:%02X:%02X.0", deviceAttribute(cudaDevAttrPciDomainId),
                deviceAttribute(cudaDevAttrPciBusId), deviceAttribute(cudaDevAttrPciDeviceId)),
                pci.busId().getString());
    }

    @Test
    void ncclReducesOverOneRank() {
        Library.NCCL.assumeInstalled();
        ncclUniqueId id = new ncclUniqueId();
        check(ncclGetUniqueId(id));
        ncclComm communicator = new ncclComm();
        check(ncclCommInitRank(communicator, 1, id, 0));
        scope.defer(() -> ncclCommDestroy(communicator));
        // A plain sum over one rank is only a copy, so each term is multiplied first.
        int[] tripledSum = {0};
        check(ncclRedOpCreatePreMulSum(tripledSum, new FloatPointer(1).put(3), ncclFloat32, ncclScalarHostImmediate,
                communicator));
        scope.defer(() -> ncclRedOpDestroy(tripledSum[0], communicator));
        float[] terms = smallNumbers(1000, 1);
        Pointer sums = scope.allocate(terms.length * Float.BYTES);

        check(ncclAllReduce(scope.upload(terms), sums, terms.length, ncclFloat32, tripledSum[0], communicator, null));

        assertArrayEquals(floats(terms.length, i -> 3 * terms[i]), scope.downloadFloats(sums, terms.length));
    }
}
