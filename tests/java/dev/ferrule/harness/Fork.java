package dev.ferrule.harness;

import static dev.ferrule.harness.Expect.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Runs the body of an {@link OnOurs} or {@link OnBoth} test in other JVMs, where a crash fails only that test. */
@With
public final class Fork implements InvocationInterceptor {
    /** Gives a JVM the stand-in driver. */
    public static Jvm withStandIn(Jvm jvm) {
        return jvm.libraries(StandIn.compile("driver.c", StandIn.soname("cuda")),
                StandIn.compile("driver.c", StandIn.soname("cudart")));
    }

    @Override
    public void interceptTestMethod(Invocation<Void> invocation, ReflectiveInvocationContext<Method> call,
            ExtensionContext context) {
        invocation.skip();
        Method test = call.getExecutable();
        With with = Stream.of(test, test.getDeclaringClass(), Fork.class)
                .map(place -> place.getAnnotation(With.class)).filter(Objects::nonNull).findFirst().orElseThrow();
        if (test.isAnnotationPresent(OnBoth.class) && hasOracle(with)) {
            Outcome upstream = attempt(Jvm.upstream(), with, test);
            assertEquals(0, upstream.status(), () -> "under upstream's natives: " + upstream);
        }
        String err = attempt(Jvm.ferrule(), with, test).succeeded().err();
        if (with.reports().length == 0) {
            assertEquals("", err);
        }
        assertMentions(err, with.reports());
    }

    private static boolean hasOracle(With with) {
        // Under Wine, upstream cannot tell the size of the process.
        boolean needsSize = Stream.of(with.options()).anyMatch(option -> option.contains("maxPhysicalBytes"));
        return (with.cuda() != With.Cuda.STAND_IN || Project.HAS_PLAIN_RUNTIME) && !(Project.WINDOWS && needsSize);
    }

    private static Outcome attempt(Jvm jvm, With with, Method test) {
        Jvm ready = switch (with.cuda()) {
            case STAND_IN -> withStandIn(jvm);
            case WHEELS -> jvm.wheels();
            case NONE -> jvm.property("ferrule.cuda", "optional");
        };
        return ready.option(with.options())
                .attempt(Body.class.getName(), test.getDeclaringClass().getName(), test.getName());
    }

    /** The other JVM's main class. Its arguments are a test class and a method. */
    static final class Body {
        private Body() {
        }

        public static void main(String[] args) throws Throwable {
            Constructor<?> constructor = Class.forName(args[0]).getDeclaredConstructor();
            Method test = constructor.getDeclaringClass().getDeclaredMethod(args[1]);
            constructor.setAccessible(true);
            test.setAccessible(true);
            Presets.call(test, constructor.newInstance());
        }
    }
}
