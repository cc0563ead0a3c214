package dev.ferrule;

import java.io.IOException;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.annotation.Platform;

/** Loads the one library that holds every native. Programs have no need of this class. */
@Platform(library = "ferrule")
final class Core {
    private static final String SHIM_PREFIX = "libjni";

    private static boolean loaded;
    private static UnsatisfiedLinkError failure;

    private Core() {
    }

    /**
     * Called by a shim as JavaCPP loads it, with the shim's file name: {@code libjnicublas.so}, or
     * {@code libjnicublas0.so} for the copy that a second class loader gets.
     */
    static void link(String shim) {
        load();
        int end = shim.indexOf('.');
        while (Character.isDigit(shim.charAt(end - 1))) {
            end--;
        }
        linkModule(shim.substring(SHIM_PREFIX.length(), end));
    }

    /** Loads the core. JavaCPP swallows some failures, so each later attempt is told the first one's reason. */
    static void load() {
        // A shim already holds this lock, so taking any other would risk a deadlock.
        synchronized (Loader.class) {
            if (!loaded && failure == null) {
                try {
                    Loader.load(Core.class);
                    loaded = true;
                } catch (UnsatisfiedLinkError e) {
                    failure = e.getCause() instanceof UnsatisfiedLinkError ? (UnsatisfiedLinkError) e.getCause() : e;
                }
            }
            if (failure != null) {
                throw failure;
            }
        }
    }

    /** Called by the core, for the path of another of the jar's libraries. It throws if there is none. */
    static String unpack(String library) throws IOException {
        return Loader.cacheResource(Core.class, Loader.getPlatform() + "/" + library).getAbsolutePath();
    }

    private static native void linkModule(String module);
}
