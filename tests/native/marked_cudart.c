/* A runtime that tells which copy of it was bound: its version is the MARK that it was built with. */
int cudaRuntimeGetVersion(int *version) {
    *version = MARK;
    return 0;
}
