package dev.ferrule;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;

/** Tells whose natives serve the CUDA classes, and loads none of NVIDIA's libraries to find out. */
final class Natives {
    private static final String MODULE = "jnicudart";

    private Natives() {
    }

    /** Returns where the natives are that win over Ferrule's, or null if none do. */
    static String rival() {
        // If JavaCPP's own natives are Ferrule's, this brings the core in, and it then serves every module.
        new Pointer().close();
        if (Core.wasAskedFor() || !Loader.isLoadLibraries()) {
            return null;
        }
        List<String> jars = all();
        if (!jars.isEmpty() && !jars.get(0).equals(own())) {
            return jars.get(0);
        }
        return Loader.getLoadedLibraries().get(MODULE);
    }

    /** Returns Ferrule's jar. */
    static String own() {
        return container(Natives.class.getResource("Natives.class"), "dev/ferrule/");
    }

    /** Returns the jars that have natives for the CUDA classes, in the order of the class path. */
    static List<String> all() {
        String natives = Jars.resource(System.mapLibraryName(MODULE));
        List<String> jars = new ArrayList<>();
        try {
            for (URL found : Collections.list(Natives.class.getClassLoader().getResources(natives))) {
                jars.add(container(found, natives));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return jars;
    }

    /** Returns the jar or folder that holds a resource whose name starts with {@code name}. */
    private static String container(URL resource, String name) {
        String url = resource.toString();
        String container = url.substring(0, url.lastIndexOf(name)).replaceAll("^jar:|!/$", "");
        try {
            return new File(URI.create(container)).getPath();
        } catch (IllegalArgumentException notAFile) {
            return container;
        }
    }
}
