/* The wheel for Windows has only NVTX 3, which declares what the DLL exports if its own code is left out. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExtCuda.h>
