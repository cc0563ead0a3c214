package dev.ferrule.deployment;

import dev.ferrule.CudaException;
import dev.ferrule.harness.Outcome;
import dev.ferrule.harness.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** A separate project depends on Ferrule after {@code mvn install}, into a repository of these tests' own. */
@Tag("ci")
@ResourceLock("downloads")
class MavenProjectTest {
    private static final String REPOSITORY = "-Dmaven.repo.local=" + Maven.KEPT.resolve("repository");

    @TempDir
    Path folder;

    /** The jar under test and the pom that {@code mvn install} would put beside it, with no second build. */
    @Test
    void installedAsBuilt() throws IOException {
        Maven.run(Project.ROOT, REPOSITORY, "install:install-file", "-Dfile=" + Project.jar(),
                "-DpomFile=" + Project.TARGET.resolve(".flattened-pom.xml"));
        use(CudaException.class.getPackage().getImplementationVersion());
    }

    /** A copy stands for the checkout, since a build there would replace the jar under the running tests. */
    @Test
    @Tag("slow")
    void installedFromTheCheckout() throws IOException {
        installAndUse(Demo.copy(Project.ROOT, folder.resolve("checkout")));
    }

    @Test
    @Tag("slow")
    void installedFromAClone() throws IOException {
        Path clone = folder.resolve("clone");
        ProcessBuilder git = new ProcessBuilder("git", "clone", Project.ROOT.toUri().toString(), clone.toString());
        Outcome.of(git, Duration.ofMinutes(5)).succeeded();
        installAndUse(clone);
    }

    private void installAndUse(Path sources) throws IOException {
        String version = Project.LINE + "-" + sources.getFileName();
        Maven.runFor(Project.LINE, sources, REPOSITORY, "-Drevision=" + version, "-DskipTests", "install");
        use(version);
    }

    private void use(String version) throws IOException {
        Path project = Demo.copy(Project.ROOT.resolve("tests/projects/maven"), folder.resolve("project"));
        Maven.run(project, REPOSITORY, "-Dferrule.version=" + version, "package");
        Demo.assertWorks(new Demo(project).jvm(List.of(project.resolve("target/app-1.jar"))).attempt(Demo.MAIN));
    }
}
