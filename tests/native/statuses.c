/* A function of every module that has a status. Each returns what cudaSetDevice was last given. */
#include <errno.h>

static int status;

int cudaSetDevice(int next) {
    status = next;
    return 0;
}

/* Their arguments are ignored, which the C ABI of both platforms allows. */
#define RETURNS_STATUS(function) int function(void) { return status; }

RETURNS_STATUS(cuEventElapsedTime)
RETURNS_STATUS(cuEventElapsedTime_v2)
RETURNS_STATUS(cuInit)
RETURNS_STATUS(cuStreamQuery)
RETURNS_STATUS(cudaDeviceSynchronize)
RETURNS_STATUS(cudaEventQuery)
RETURNS_STATUS(cudaGetDevice)
RETURNS_STATUS(cudaGetLastError)
RETURNS_STATUS(cudaStreamCreate)
RETURNS_STATUS(cublasInit)
RETURNS_STATUS(cudnnOpsVersionCheck)
RETURNS_STATUS(cufftDestroy)
RETURNS_STATUS(cuptiActivityGetNextRecord)
RETURNS_STATUS(cuptiEventGroupAddEvent)
RETURNS_STATUS(cuptiFinalize)
RETURNS_STATUS(cuptiGetLastError)
RETURNS_STATUS(curandGenerateSeeds)
RETURNS_STATUS(cusolverDnDestroy)
RETURNS_STATUS(cusparseDestroy)
RETURNS_STATUS(cusparseXcsric02_zeroPivot)
RETURNS_STATUS(cusolverRfBatchZeroPivot)
RETURNS_STATUS(ncclGroupEnd)
RETURNS_STATUS(nppiAbs_32f_C1IR_Ctx)
RETURNS_STATUS(nppiGammaFwd_8u_C3IR_Ctx)
RETURNS_STATUS(nppiSet_8u_C1R_Ctx)
RETURNS_STATUS(nppiFilterBox_8u_C1R_Ctx)
RETURNS_STATUS(nppiMirror_8u_C1IR_Ctx)
RETURNS_STATUS(nppiErode3x3_8u_C1R_Ctx)
RETURNS_STATUS(nppiMaxGetBufferHostSize_8u_C1R_Ctx)
RETURNS_STATUS(nppiThreshold_GT_8u_C1IR_Ctx)
RETURNS_STATUS(nppsZero_8u_Ctx)
RETURNS_STATUS(nvcompGetProperties)
RETURNS_STATUS(nvjpegDestroy)
RETURNS_STATUS(nvmlDeviceGetHandleByUUID)
RETURNS_STATUS(nvmlDeviceGetMigDeviceHandleByIndex)
RETURNS_STATUS(nvmlDeviceGetName)
RETURNS_STATUS(nvmlDeviceGetSamples)
RETURNS_STATUS(nvmlDeviceGetSupportedMemoryClocks)
RETURNS_STATUS(nvmlEventSetWait_v2)
RETURNS_STATUS(nvmlShutdown)
RETURNS_STATUS(nvrtcDestroyProgram)
RETURNS_STATUS(nvrtcGetPCHCreateStatus)

struct cufile_error { int error, driver_error; };

struct cufile_error cuFileDriverOpen(void) { return (struct cufile_error){status, 0}; }

long cuFileRead(void) { errno = EBADF; return status; }
