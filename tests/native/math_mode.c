/* Stands in for cuBLAS, whose handles cannot be made without a GPU. Here a handle points to its math mode. */

enum { SUCCESS = 0, NOT_INITIALIZED = 1 };

int cublasGetMathMode(const int *handle, int *mode) {
    if (!handle) {
        return NOT_INITIALIZED;
    }
    *mode = *handle;
    return SUCCESS;
}
