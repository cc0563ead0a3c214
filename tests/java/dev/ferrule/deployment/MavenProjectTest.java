package dev.ferrule.deployment;

import dev.ferrule.support.Outcome;
import dev.ferrule.support.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A separate project depends on Ferrule after {@code mvn install}, into a repository of these tests' own. */
@Tag("slow")
class MavenProjectTest {
    private static final String REPOSITORY = "-Dmaven.repo.local=" + Maven.KEPT.resolve("repository");

    @TempDir
    Path folder;

    /** A copy stands for the checkout, since a build there would replace the jar under the running tests. */
    @Test
    void installedFromTheCheckout() throws IOException {
        installAndUse(Demo.copy(Project.ROOT, folder.resolve("checkout")));
    }

    @Test
    void installedFromAClone() throws IOException {
        Path clone = folder.resolve("clone");
        ProcessBuilder git = new ProcessBuilder("git", "clone", Project.ROOT.toUri().toString(), clone.toString());
        Outcome.of(git, Duration.ofMinutes(5)).succeeded();
        installAndUse(clone);
    }

    private void installAndUse(Path sources) throws IOException {
        String version = Project.LINE + "-" + sources.getFileName();
        Maven.run(sources, REPOSITORY, "-Dcuda.line=" + Project.LINE, "-Drevision=" + version,
                "-DskipTests", "install");

        Path project = Demo.copy(Project.ROOT.resolve("integrations/maven"), folder.resolve("project"));
        Maven.run(project, REPOSITORY, "-Dferrule.version=" + version, "package");
        Demo.assertWorks(new Demo(project).jvm(List.of(project.resolve("target/app-1.jar"))).attempt(Demo.MAIN));
    }
}
