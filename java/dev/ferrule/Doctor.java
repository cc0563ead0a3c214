package dev.ferrule;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.bytedeco.javacpp.ClassProperties;
import org.bytedeco.javacpp.Loader;

/**
 * Reports on the natives, NVIDIA's libraries, the driver and the devices. Run it with the class path and the
 * environment of the program in question: {@code java -cp <class path> dev.ferrule.Doctor}.
 */
public final class Doctor {
    private Doctor() {
    }

    /** Prints the report, and exits with 0 if CUDA is usable and 1 if not. */
    public static void main(String[] args) throws IOException {
        StringBuilder limits = new StringBuilder();
        String obstacle;
        try {
            obstacle = report(limits);
        } catch (LinkageError | IllegalStateException e) {
            obstacle = e.toString();
        }
        if (obstacle != null) {
            System.out.println("\nCUDA is not usable: " + obstacle);
        } else if (limits.length() > 0) {
            System.out.print("\nCUDA is usable, except that:\n" + limits.toString().replaceAll("(?m)^", "  "));
        } else {
            System.out.println("\nCUDA is usable.");
        }
        System.exit(obstacle == null ? 0 : 1);
    }

    /** Returns what keeps CUDA from being used, or null. */
    private static String report(StringBuilder limits) throws IOException {
        System.out.println("Java " + System.getProperty("java.version") + " (" + System.getProperty("java.vendor")
                + ") on " + Loader.getPlatform());
        System.out.println("Classes: org.bytedeco:cuda " + version("cuda") + ", javacpp " + version("javacpp"));

        String rival = Natives.rival();
        reportNatives(rival);
        if (rival == null) {
            Core.load();
        }
        // JavaCPP's own search may find a runtime that Ferrule's does not.
        Throwable failure = initialise("org.bytedeco.cuda.global.cudart");
        Core.load();
        String obstacle = examine(rival == null ? preloadedRuntime() : null, System.out, limits);
        boolean rivalFails = obstacle == null && rival != null && failure != null;
        return rivalFails ? "upstream's natives fail with " + failure : obstacle;
    }

    private static void reportNatives(String rival) {
        List<String> jars = Natives.all();
        if (rival != null) {
            System.out.println("Natives: upstream's, from " + rival);
            System.out.println("  They come before Ferrule's. Exclude them to use Ferrule.");
        } else if (jars.isEmpty() && Jars.find(System.mapLibraryName("ferrule")) == null) {
            System.out.println("Natives: none for this platform");
        } else {
            System.out.println("Natives: Ferrule's, from " + Natives.own());
            jars.remove(Natives.own());
            jars.forEach(jar -> System.out.println("  Upstream's are not needed. Exclude " + jar));
        }
    }

    /**
     * Returns the runtime that JavaCPP loads, before Ferrule has a say, for a program that starts with a global class.
     * It is null if there is none, or if it is in a redist jar, which is Ferrule's first choice too.
     */
    private static String preloadedRuntime() {
        Class<?> preset = org.bytedeco.cuda.presets.cudart.class;
        ClassProperties properties = Loader.loadProperties(preset, Loader.loadProperties(), true);
        String name = Stream.of("platform.preload", "platform.link").flatMap(key -> properties.get(key).stream())
                .filter(library -> library.matches("cudart(@|64_).*")).findFirst().orElse("cudart");
        String unversioned = System.mapLibraryName(name.split("@")[0]);
        URL[] found = Loader.findLibrary(org.bytedeco.cuda.global.cudart.class, properties, name);
        if (found.length > 0) {
            return found[0].getProtocol().equals("file") ? new File(URI.create(found[0].toString())).getPath() : null;
        }
        return Arrays.stream(System.getProperty("java.library.path", "").split(File.pathSeparator))
                .map(folder -> new File(folder.isEmpty() ? "." : folder, unversioned))
                .filter(File::exists).map(File::getAbsolutePath).findFirst().orElse(null);
    }

    private static String version(String artifact) throws IOException {
        return Objects.toString(Loader.getVersion("org.bytedeco", artifact, Doctor.class), "(version unknown)");
    }

    /** Returns why the class could not be initialised, or null. */
    private static Throwable initialise(String name) {
        try {
            Class.forName(name);
            return null;
        } catch (ClassNotFoundException e) {
            throw new NoClassDefFoundError(name);
        } catch (LinkageError e) {
            return e.getCause() == null ? e : e.getCause();
        }
    }

    /** Prints the libraries and tests the devices. Returns what keeps CUDA from being used, or null. */
    private static native String examine(String preloadedRuntime, Appendable out, Appendable limits);
}
