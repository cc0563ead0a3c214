package dev.ferrule.deployment;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.Gson;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Lookups;
import dev.ferrule.harness.Project;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.javacpp.IntPointer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar's metadata for GraalVM. It runs last, to see what all the other tests made Ferrule look up. */
@Order(Integer.MAX_VALUE)
@Isolated
class NativeImageTest {
    private static final String FOLDER = "META-INF/native-image/dev.ferrule/ferrule-cuda/";

    @ParameterizedTest
    @ValueSource(strings = {"jni-config.json", "reflect-config.json"})
    void everyLookupOfThisRunIsListed(String file) throws IOException {
        assumeTrue(Lookups.ARE_RECORDED);
        Jvm.ferrule().wheels().run(() -> {
            assertEquals(1, new dim3().z());
            assertThrows(IndexOutOfBoundsException.class, () -> new IntPointer(1).get(1));
        });
        List<String> recorded = Lookups.recorded();
        assertTrue(recorded.containsAll(List.of("dev.ferrule.Core link()", "org.bytedeco.cuda.cudart.dim3",
                "org.bytedeco.javacpp.Pointer address", "java.lang.IndexOutOfBoundsException <init>()")),
                "each kind of lookup is recorded");

        List<Entry> listed = List.of(read(file, Entry[].class));
        List<String> missing =
                recorded.stream().filter(lookup -> listed.stream().noneMatch(entry -> entry.covers(lookup))).toList();
        assertTrue(missing.isEmpty(), "src/jvm/native-image.txt lacks these lines:\n" + String.join("\n", missing));
    }

    @Test
    void everyLibraryOfTheJarIsAResource() throws IOException {
        List<Include> includes = read("resource-config.json", ResourceConfig.class).resources().includes();
        try (ZipFile jar = new ZipFile(Project.jar().toFile())) {
            List<String> libraries =
                    jar.stream().map(ZipEntry::getName).filter(name -> name.matches(".*\\.(so|dll)")).toList();
            assertTrue(libraries.size() > 20, "the core and a shim for each module");
            libraries.forEach(name -> assertTrue(includes.stream().anyMatch(it -> name.matches(it.pattern())), name));
        }
    }

    private static <T> T read(String file, Class<T> type) throws IOException {
        try (ZipFile jar = new ZipFile(Project.jar().toFile())) {
            ZipEntry entry = jar.getEntry(FOLDER + file);
            assertNotNull(entry, file);
            return new Gson().fromJson(new InputStreamReader(jar.getInputStream(entry), StandardCharsets.UTF_8), type);
        }
    }

    private record Entry(String name, boolean allDeclaredFields, boolean allDeclaredMethods, List<Member> fields,
            List<Member> methods) {
        boolean covers(String lookup) {
            if (!lookup.startsWith(name + " ")) {
                return lookup.equals(name);
            }
            String member = lookup.substring(name.length() + 1);
            return member.endsWith("()") ? allDeclaredMethods || has(methods, member.replace("()", ""))
                    : allDeclaredFields || has(fields, member);
        }

        private static boolean has(List<Member> members, String name) {
            return members != null && members.contains(new Member(name));
        }
    }

    private record Member(String name) {
    }

    private record ResourceConfig(Resources resources) {
    }

    private record Resources(List<Include> includes) {
    }

    private record Include(String pattern) {
    }
}
