package dev.ferrule.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** For tests of what only one system has. It is the system under test that counts, not the one that JUnit runs on. */
public interface OnlyOn {
    @DisabledIfSystemProperty(named = "test.platform", matches = "windows.*")
    @Target({ElementType.METHOD, ElementType.TYPE})
    @Retention(RetentionPolicy.RUNTIME)
    @interface Linux {
    }

    @EnabledIfSystemProperty(named = "test.platform", matches = "windows.*")
    @Target({ElementType.METHOD, ElementType.TYPE})
    @Retention(RetentionPolicy.RUNTIME)
    @interface Windows {
    }

    /** Everywhere but on CUDA 13 for Windows: see {@link Project#HAS_PLAIN_RUNTIME}. */
    @EnabledIf("dev.ferrule.harness.OnlyOn#hasPlainRuntime")
    @Target({ElementType.METHOD, ElementType.TYPE})
    @Retention(RetentionPolicy.RUNTIME)
    @interface PlainRuntime {
    }

    static boolean hasPlainRuntime() {
        return Project.HAS_PLAIN_RUNTIME;
    }
}
