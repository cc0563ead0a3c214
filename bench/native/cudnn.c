// cuDNN's longest argument list, and a function that takes one constant array.

int cudnnNormalizationBackward(void) { return 0; }

int cudnnSetSpatialTransformerNdDescriptor(void *descriptor, int sampler, int type, int count, const int *sizes) {
    return !descriptor + sampler + type + sizes[count - 1];
}
