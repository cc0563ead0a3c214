package dev.ferrule;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.javacpp.Loader;

/**
 * The table in which JavaCPP's {@code Loader} remembers where each library is. Once the core is loaded this takes its
 * place, and answers before JavaCPP searches: for each module, so that upstream's natives cannot join ours, and for
 * NVIDIA's libraries, so that they are chosen in Ferrule's order. JavaCPP calls only {@code get} and {@code put}.
 */
final class Libraries extends ConcurrentHashMap<String, URL[]> {
    private static final long serialVersionUID = 1L;
    private static final String MODULE_PREFIX = "jni";
    /** JavaCPP loads nothing for a library that it remembers having no file for. */
    private static final URL[] NOTHING = {};

    private final File core;

    private Libraries(File core) {
        this.core = core;
    }

    /** Replaces JavaCPP's table. {@code core} is what {@code Loader.load} returned for the core. */
    static void install(String core) {
        replaceTable(Loader.class, new Libraries(new File(core)));
    }

    /** Returns the files to load for a name such as {@code jnicublas} or {@code cublas@.13}; null if it must search. */
    @Override
    public URL[] get(Object library) {
        URL[] files = super.get(library);
        if (files == null) {
            String name = (String) library;
            files = name.startsWith(MODULE_PREFIX) ? module(name.substring(MODULE_PREFIX.length())) : preload(name);
            if (files != null) {
                put(name, files);
            }
        }
        return files;
    }

    /** Does the work of the module's shim. Loading the core again does nothing, but gives JavaCPP a file to report. */
    private URL[] module(String module) {
        if (!isModule(module)) {
            return null;
        }
        try {
            Core.linkModule(module);
            return core.isAbsolute() ? new URL[] {core.toURI().toURL()} : NOTHING;
        } catch (UnsatisfiedLinkError | MalformedURLException e) {
            // Through a shim the account arrives as the cause, so it does here too.
            throw (Error) new UnsatisfiedLinkError(e.getMessage().split("\\. ")[0]).initCause(e);
        }
    }

    /** JavaCPP keeps the libraries of a redist jar, which it must unpack, and those that Ferrule cannot find. */
    private static URL[] preload(String name) {
        String soname = "lib" + name.replace("@", ".so");
        if (!isNvidias(soname)) {
            return null;
        }
        return redistributed(soname) == null && open(soname) ? NOTHING : null;
    }

    /** Returns one of NVIDIA's libraries in a redist jar on the class path, or null. */
    static URL redistributed(String soname) {
        return Libraries.class.getClassLoader().getResource(resource(soname));
    }

    /** Returns the name of a file in the folder where JavaCPP looks for the libraries of the CUDA modules. */
    static String resource(String file) {
        return "org/bytedeco/cuda/" + Loader.getPlatform() + "/" + file;
    }

    private static native void replaceTable(Class<?> loader, Map<String, URL[]> table);

    private static native boolean isModule(String name);

    private static native boolean isNvidias(String soname);

    private static native boolean open(String soname);
}
