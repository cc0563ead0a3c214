package dev.ferrule.discovery;

import org.bytedeco.cuda.global.cudart;

/** Prints the mark of the runtime that is bound. It reads nothing of the checkout, so it runs in any folder. */
final class Mark {
    private Mark() {
    }

    static void print() {
        int[] version = {0};
        cudart.cudaRuntimeGetVersion(version);
        System.out.print(version[0]);
    }
}
